import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["scripts/**/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["examples/web/*.js"], languageOptions: { globals: globals.worker } },
  { files: ["vat-cli/engines/**/*.js", "scripts/**/browser/*.js"], languageOptions: { globals: globals.browser } },
];
