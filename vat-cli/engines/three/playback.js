// What an instance is playing. It follows vat-core's format/playback.rs, which explains the fields.

/** @import { Clip } from "./bake.js" */
/**
 * @typedef {object} Play How to play a clip. Times are seconds.
 * @property {"loop" | "once" | "ping-pong"} [mode] What happens at the end. A loop unless `then` is given.
 * @property {number} [speed] 1 is the source's pace, 0 stands still, and below 0 plays backwards.
 * @property {number} [start] The crowd's time at which it begins, if not at once.
 * @property {number} [time] Where in the clip it begins. Without this or `start`, loops are out of step.
 * @property {number} [fade] How long it takes to replace what was playing: 0.2 unless given.
 * @property {string | number} [then] The clip that loops once this one has played once.
 *
 * @typedef {{ start: bigint, rate: bigint, offset: number, clip: number, mode: number, firstShare: number,
 *   shareRate: number }} Playhead
 */

const MODES = ["loop", "once", "ping-pong"];
const [LOOP, ONCE, PING_PONG] = [0, 1, 2];
const LAST_PHASE = 2 ** 32 - 1;
const NEVER = 2n ** 64n - 1n;
const FASTEST = 2n ** 63n - 1n;
const FADE = 0.2;
export const PLAYBACK_BYTES = 96;

/** Whole microseconds. @param {number} seconds */
export function ticks(seconds) {
  if (!(seconds >= 0 && seconds < 2 ** 43)) throw new RangeError(`a time must be 0 seconds or more, not ${seconds}`);
  return BigInt(Math.round(seconds * 1e6));
}

/** Three playheads, the newest first. Each hides its share of those after it. */
export class Playback {
  /** @type {Playhead[]} */
  #heads = [];
  /** Whether the newest playhead begins at the end of the second. */
  #followed = false;
  #clips;
  #scatter;

  /** @param {Clip[]} clips @param {number} seed Loops with different seeds are out of step. */
  constructor(clips, seed) {
    this.#clips = clips;
    this.#scatter = Math.imul(seed, 0x9e3779b9) >>> 0;
  }

  /** The first call has nothing to fade from. @param {string | number} clip @param {Play} play @param {bigint} now */
  play(clip, play, now) {
    const { then, mode = then === undefined ? "loop" : "once", speed = 1, fade = FADE } = play;
    if (then !== undefined && mode !== "once") throw new RangeError("only a one-shot can be followed");
    const isFirst = this.#heads.length === 0;
    let head = this.#head(clip, { ...play, mode, fade: isFirst ? 0 : fade }, now, this.#scatter);
    // A state machine asks for its loop on every frame.
    const newest = this.#heads[0];
    const isSame = newest?.clip === head.clip && newest.mode === head.mode && newest.rate === head.rate;
    if (isSame && isLooseLoop(head.mode, play) && newest.start <= now) return;
    // A start in the past sets where the clip is. The crossfade still begins now.
    if (head.start < now && head.firstShare < 1) head = { ...head, start: now, offset: placeInLap(head, now) };
    const kept = isFirst ? head : { ...this.#heaviest(now), firstShare: 1 };
    const next = then === undefined ? [] : [this.#head(then, { speed: Math.abs(speed), fade }, end(head), 0)];
    this.#heads = [...next, head, kept, kept].slice(0, 3);
    this.#followed = next.length > 0;
  }

  /** @param {number} speed @param {bigint} now */
  setSpeed(speed, now) {
    const heads = this.#heads;
    const leader = heads.findIndex((head, index) => head.start <= now || index === 2);
    const waiting = this.#followed && leader > 0;
    for (let index = Number(waiting); index <= leader; index++) {
      heads[index] = withRate(heads[index], rateOf(this.#clips[heads[index].clip], heads[index].mode, speed), now);
    }
    if (waiting) {
      heads[0] = { ...heads[0], start: end(heads[1]), rate: rateOf(this.#clips[heads[0].clip], LOOP, Math.abs(speed)) };
    }
  }

  /** @param {bigint} now */
  hasFinished(now) {
    return now >= end(this.#heads[Number(this.#followed)]);
  }

  /** Writes the playheads as shaders read them. @param {DataView} view @param {number} first The first byte. */
  write(view, first) {
    this.#heads.forEach((head, index) => {
      const at = first + index * 32;
      view.setBigUint64(at, head.start, true);
      view.setBigInt64(at + 8, head.rate, true);
      view.setUint32(at + 16, head.offset, true);
      view.setUint32(at + 20, head.clip | (head.mode << 16), true);
      view.setFloat32(at + 24, head.firstShare, true);
      view.setFloat32(at + 28, head.shareRate, true);
    });
  }

  /** @param {bigint} now */
  #heaviest(now) {
    const [first, second] = this.#heads.map((head) => share(head, now));
    const weights = [first, (1 - first) * second, (1 - first) * (1 - second)];
    return this.#heads[weights.indexOf(Math.max(...weights))];
  }

  /**
   * @param {string | number} wanted @param {Play} play @param {bigint} now
   * @param {number} scatter The offset of a loop that was not told where to begin.
   * @returns {Playhead}
   */
  #head(wanted, { mode: modeName = "loop", speed = 1, start, time, fade = 0 }, now, scatter) {
    const clips = this.#clips;
    const clip = typeof wanted === "number" ? wanted : clips.findIndex(({ name }) => name === wanted);
    if (!clips[clip]) {
      throw new RangeError(`no clip ${JSON.stringify(wanted)} among ${JSON.stringify(clips.map(({ name }) => name))}`);
    }
    const mode = MODES.indexOf(modeName);
    if (mode < 0) throw new RangeError(`no mode ${JSON.stringify(modeName)} among ${JSON.stringify(MODES)}`);
    if (!Number.isFinite(time ?? 0)) throw new RangeError(`a time in a clip must be a finite number, not ${time}`);

    const fraction = time === undefined ? Number(speed < 0) : time / clips[clip].duration || 0;
    const phase = Math.ceil(Math.min(Math.max(fraction, 0), 1) * LAST_PHASE);
    const passes = mode === PING_PONG ? 2 : 1;
    const wraps = mode !== ONCE && (fraction < 0 || fraction > 1);
    const place = wraps ? Math.floor((fraction / passes) * 2 ** 32) >>> 0 : Math.ceil(phase / passes);
    const offset = isLooseLoop(mode, { start, time }) ? scatter : place;
    const fadeTicks = Number(ticks(fade));
    return {
      start: start === undefined ? now : ticks(start),
      rate: rateOf(clips[clip], mode, speed),
      offset,
      clip,
      mode,
      firstShare: Number(fadeTicks === 0),
      // A little over, so that the fade is complete on time in 32-bit floats.
      shareRate: fadeTicks === 0 ? 0 : (1 + 2 ** -23) / fadeTicks,
    };
  }
}

/** Whether it is a loop that was not told where to begin. @param {number} mode @param {Play} play */
function isLooseLoop(mode, { start, time }) {
  return mode !== ONCE && start === undefined && time === undefined;
}

/** @param {Playhead} head @param {bigint} now Not before its start. */
function placeInLap(head, now) {
  if (now >= end(head)) return Number(head.rate > 0n) * LAST_PHASE;
  return Number(BigInt.asUintN(32, BigInt(head.offset) + ((head.rate * (now - head.start)) >> 32n)));
}

/** Laps a tick, in units of 2^-64. @param {Clip} clip @param {number} mode @param {number} speed */
function rateOf({ duration }, mode, speed) {
  if (!Number.isFinite(speed)) throw new RangeError(`a speed must be a finite number, not ${speed}`);
  if (speed === 0 || (duration === 0 && mode !== ONCE)) return 0n;
  const lapTicks = duration * 1e6 * (mode === PING_PONG ? 2 : 1);
  const exact = Math.ceil((Math.abs(speed) / lapTicks) * 2 ** 64);
  const rate = exact < 2 ** 63 ? BigInt(exact) : FASTEST;
  return speed < 0 ? -rate : rate;
}

/** @param {Playhead} head @param {bigint} now */
function share({ start, firstShare, shareRate }, now) {
  return now < start ? 0 : Math.min(firstShare + shareRate * Number(now - start), 1);
}

/** The first tick at which a one-shot has run off an end. @param {Playhead} head */
function end({ start, rate, offset, mode }) {
  if (mode !== ONCE || rate === 0n) return NEVER;
  const [distance, pace] = rate > 0n ? [BigInt(2 ** 32 - offset) << 32n, rate] : [(BigInt(offset) << 32n) + 1n, -rate];
  const tick = start + (distance + pace - 1n) / pace;
  return tick < NEVER ? tick : NEVER;
}

/** Goes on from the same pose. @param {Playhead} head @param {bigint} rate @param {bigint} now */
function withRate(head, rate, now) {
  if (now >= end(head) && rate * head.rate >= 0n) return head;
  const start = now > head.start ? now : head.start;
  return { ...head, start, rate, offset: placeInLap(head, start), firstShare: share(head, start) };
}
