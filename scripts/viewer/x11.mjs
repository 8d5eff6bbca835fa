// What xdotool cannot do with no window manager: take a screenshot, close a window politely, and drop a file on it.
// Request and event layouts are those of the X Window System protocol, version 11, and of XDND, version 5.
import { connect } from "node:net";
import { pathToFileURL } from "node:url";

const [CREATE_WINDOW, INTERN_ATOM, CHANGE_PROPERTY, SET_SELECTION_OWNER, SEND_EVENT, GET_IMAGE] = [1, 16, 18, 22, 25, 73];
const [ERROR, REPLY, SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE] = [0, 1, 30, 31, 33];

/** @typedef {{ width: number, height: number, pixel: (x: number, y: number) => number[] }} Picture */

/** @param {number[]} numbers */
const words = (numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
/** @param {number} length */
const padded = (length) => Math.ceil(length / 4) * 4;

/** @param {number} display the number of an X server that we started */
export async function connectTo(display) {
  const socket = connect(`/tmp/.X11-unix/X${display}`);
  const chunks = socket[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);
  /** @param {number} length */
  async function read(length) {
    while (unread.length < length) unread = Buffer.concat([unread, (await chunks.next()).value]);
    const bytes = unread.subarray(0, length);
    unread = unread.subarray(length);
    return bytes;
  }
  /** Skips other events. @param {number} wanted */
  async function next(wanted) {
    for (;;) {
      const head = await read(32);
      if (head[0] === ERROR) throw new Error(`X11 error ${head[1]} in request ${head[10]}`);
      const rest = await read(head[0] === REPLY ? head.readUInt32LE(4) * 4 : 0);
      if ((head[0] & 0x7f) === wanted) return Buffer.concat([head, rest]);
    }
  }
  /** @param {number} opcode @param {number} detail @param {number[]} numbers */
  function request(opcode, detail, numbers, text = "") {
    const tail = Buffer.alloc(padded(text.length));
    tail.write(text);
    const length = 1 + numbers.length + tail.length / 4;
    socket.write(Buffer.concat([words([opcode | (detail << 8) | (length << 16), ...numbers]), tail]));
  }
  /** @param {string} name */
  async function atom(name) {
    request(INTERN_ATOM, 0, [name.length], name);
    return (await next(REPLY)).readUInt32LE(8);
  }
  /** @param {number} window @param {number[]} event */
  const send = (window, event) => request(SEND_EVENT, 0, [window, 0, ...event, ...Array(8 - event.length).fill(0)]);
  /** @param {number} window @param {string} type @param {number[]} data */
  const tell = async (window, type, data) => send(window, [CLIENT_MESSAGE | (32 << 8), window, await atom(type), ...data]);

  socket.write(words(["l".charCodeAt(0) | (11 << 16), 0, 0]));
  const setup = await read((await read(8)).readUInt16LE(6) * 4);
  const [own, root] = [4, 32 + padded(setup.readUInt16LE(16)) + 8 * setup[21]].map((at) => setup.readUInt32LE(at));
  request(CREATE_WINDOW, 0, [own, root, 0, 1 | (1 << 16), 0, 0, 0]);

  return {
    end: () => socket.destroy(),

    /** @param {number} width @param {number} height @returns {Promise<Picture>} */
    async screenshot(width, height) {
      const [zPixmap, allPlanes] = [2, 0xffffffff];
      request(GET_IMAGE, zPixmap, [root, 0, width | (height << 16), allPlanes]);
      const bgrx = (await next(REPLY)).subarray(32);
      return { width, height, pixel: (x, y) => [2, 1, 0].map((channel) => bgrx[(y * width + x) * 4 + channel]) };
    },

    /** Does what a title bar's button does. @param {number} window */
    close: async (window) => tell(window, "WM_PROTOCOLS", [await atom("WM_DELETE_WINDOW")]),

    /** Does what a file manager does. @param {number} window @param {string} file */
    async drop(window, file) {
      const [uriList, list] = [await atom("text/uri-list"), `${pathToFileURL(file)}\r\n`];
      request(SET_SELECTION_OWNER, 0, [own, await atom("XdndSelection"), 0]);
      await tell(window, "XdndEnter", [own, 5 << 24, uriList]);
      await tell(window, "XdndPosition", [own, 0, 0, 0, await atom("XdndActionCopy")]);
      const asked = await next(SELECTION_REQUEST);
      const [time, , requestor, selection, target, property] = [4, 8, 12, 16, 20, 24].map((at) => asked.readUInt32LE(at));
      request(CHANGE_PROPERTY, 0, [requestor, property, uriList, 8, list.length], list);
      send(requestor, [SELECTION_NOTIFY, time, requestor, selection, target, property]);
      await tell(window, "XdndDrop", [own]);
    },
  };
}
