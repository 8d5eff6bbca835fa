/** Whole microseconds. @param {number} seconds */
export function ticks(seconds: number): bigint;
export const PLAYBACK_BYTES: 96;
/** Three playheads, the newest first. Each hides its share of those after it. */
export class Playback {
    /** @param {Clip[]} clips @param {number} seed Loops with different seeds are out of step. */
    constructor(clips: Clip[], seed: number);
    /** The first call has nothing to fade from. @param {string | number} clip @param {Play} play @param {bigint} now */
    play(clip: string | number, play: Play, now: bigint): void;
    /** @param {number} speed @param {bigint} now */
    setSpeed(speed: number, now: bigint): void;
    /** @param {bigint} now */
    hasFinished(now: bigint): boolean;
    /** Writes the playheads as shaders read them. @param {DataView} view @param {number} first The first byte. */
    write(view: DataView, first: number): void;
    #private;
}
/**
 * How to play a clip. Times are seconds.
 */
export type Play = {
    /**
     * What happens at the end. A loop unless `then` is given.
     */
    mode?: "loop" | "once" | "ping-pong" | undefined;
    /**
     * 1 is the source's pace, 0 stands still, and below 0 plays backwards.
     */
    speed?: number | undefined;
    /**
     * The crowd's time at which it begins, if not at once.
     */
    start?: number | undefined;
    /**
     * Where in the clip it begins. Without this or `start`, loops are out of step.
     */
    time?: number | undefined;
    /**
     * How long it takes to replace what was playing: 0.2 unless given.
     */
    fade?: number | undefined;
    /**
     * The clip that loops once this one has played once.
     */
    then?: string | number | undefined;
};
export type Playhead = {
    start: bigint;
    rate: bigint;
    offset: number;
    clip: number;
    mode: number;
    firstShare: number;
    shareRate: number;
};
import type { Clip } from "./bake.js";
