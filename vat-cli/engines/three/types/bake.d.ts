/**
 * @param {string | URL} url A `.vat.json` from `vat bake --target three`.
 * @param {GLTFLoader} [loader]
 * @returns {Promise<Bake>}
 */
export function loadBake(url: string | URL, loader?: GLTFLoader): Promise<Bake>;
/**
 * A texture for a list of entries of two or four words. Its width is a power of two.
 * @param {number} entries @param {2 | 4} words
 */
export function wordTexture(entries: number, words: 2 | 4): {
    texture: DataTexture;
    data: Uint32Array<ArrayBuffer>;
    view: DataView<ArrayBuffer>;
};
export type Clip = {
    name: string;
    /**
     * Seconds.
     */
    duration: number;
    events?: {
        name: string;
        time: number;
    }[] | undefined;
};
/**
 * A loaded bake, which any number of crowds may share.
 */
export type Bake = {
    clips: Clip[];
    /**
     * Holds every vertex in every frame.
     */
    bounds: Box3;
    /**
     * Each has the attribute `vatLookup`.
     */
    parts: {
        geometry: BufferGeometry;
        material: Material;
    }[];
    columns: number;
    /**
     * Row after row, two channels to a word.
     */
    texels: DataTexture;
    /**
     * The clips, as shaders read them.
     */
    table: DataTexture;
    /**
     * Frees what it has on the GPU.
     */
    dispose: () => void;
};
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { DataTexture } from "three";
import { Box3 } from "three";
import type { BufferGeometry } from "three";
import type { Material } from "three";
