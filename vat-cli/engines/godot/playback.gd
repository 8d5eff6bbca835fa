@tool
extends RefCounted
## What one instance is playing. It follows vat-core's format/playback.rs, which explains the fields.

enum Mode { LOOP, ONCE, PING_PONG }

const LAP := 1 << 32
## A tick that no clock reaches, and the highest rate.
const MOST := 0x7fffffffffffffff
const BYTES := 96
const FADE := 0.2


class Playhead:
	var start: int
	var rate: int
	var offset: int
	var clip: int
	var mode: int
	var first_share: float
	var share_rate: float

	func copy() -> Playhead:
		var other := Playhead.new()
		for field: StringName in [&"start", &"rate", &"offset", &"clip", &"mode", &"first_share", &"share_rate"]:
			other.set(field, get(field))
		return other

	func share(now: int) -> float:
		return 0.0 if now < start else minf(first_share + share_rate * (now - start), 1.0)

	## The first tick at which a one-shot has run off an end.
	func end() -> int:
		if mode != Mode.ONCE or rate == 0:
			return MOST
		var length := ceilf(float(LAP - offset) * LAP / rate) if rate > 0 else floorf(float(offset) * LAP / -rate) + 1
		return start + int(length) if start + length < MOST / 2.0 else MOST

	## `now` is not before its start.
	func place_in_lap(now: int) -> int:
		if now >= end():
			return LAP - 1 if rate > 0 else 0
		# The product wraps, which loses only whole laps.
		return (offset + PackedInt64Array([rate * (now - start)]).to_byte_array().decode_u32(4)) % LAP

	## Goes on from the same pose. An ended one-shot stays ended unless it is turned round.
	func set_rate(new_rate: int, now: int) -> void:
		if now >= end() and signi(new_rate) != -signi(rate):
			return
		var later := maxi(start, now)
		offset = place_in_lap(later)
		first_share = share(later)
		start = later
		rate = new_rate


## The newest first. Each hides its share of those after it.
var _heads: Array[Playhead] = []
## Whether the newest playhead begins at the end of the second.
var _followed := false
var _durations: PackedFloat64Array
var _scatter: int


## Loops with different seeds are out of step.
func _init(durations: PackedFloat64Array, own_seed: int) -> void:
	_durations = durations
	_scatter = own_seed * 0x9e3779b9 % LAP


static func ticks(seconds: float) -> int:
	return roundi(seconds * 1e6)


## The first call has nothing to fade from. `then` is a clip, or -1.
func play(clip: int, then: int, options: Dictionary, now: int) -> void:
	var mode: int = Mode.ONCE if then >= 0 else options.get("mode", Mode.LOOP)
	var fade := ticks(options.get("fade", FADE))
	var head := _head(clip, mode, options, now, 0 if _heads.is_empty() else fade, _scatter)
	# A state machine asks for its loop on every frame.
	if _is_loose_loop(mode, options) and not _heads.is_empty() and _heads[0].start <= now:
		if _heads[0].clip == clip and _heads[0].mode == mode and _heads[0].rate == head.rate:
			return
	# A start in the past sets where the clip is. The crossfade still begins now.
	if head.start < now and head.first_share < 1.0:
		head.offset = head.place_in_lap(now)
		head.start = now
	var kept := (head if _heads.is_empty() else _heaviest(now)).copy()
	kept.first_share = 1.0
	_followed = then >= 0
	if _followed:
		_heads = [_head(then, Mode.LOOP, {speed = absf(options.get("speed", 1.0))}, head.end(), fade, 0), head, kept]
	else:
		_heads = [head, kept, kept.copy()]


func set_speed(speed: float, now: int) -> void:
	var leader := 0
	while leader < 2 and _heads[leader].start > now:
		leader += 1
	var waiting := _followed and leader > 0
	for head: Playhead in _heads.slice(int(waiting), leader + 1):
		head.set_rate(_rate(head.clip, head.mode, speed), now)
	if waiting:
		_heads[0].start = _heads[1].end()
		_heads[0].rate = _rate(_heads[0].clip, Mode.LOOP, absf(speed))


func has_finished(now: int) -> bool:
	return now >= _heads[int(_followed)].end()


## The playheads as shaders read them.
func to_bytes() -> PackedByteArray:
	var bytes := PackedByteArray()
	for head in _heads:
		bytes += PackedInt64Array([head.start, head.rate, head.offset | head.clip << 32 | head.mode << 48]).to_byte_array()
		bytes += PackedFloat32Array([head.first_share, head.share_rate]).to_byte_array()
	return bytes


func _is_loose_loop(mode: int, options: Dictionary) -> bool:
	return mode != Mode.ONCE and "time" not in options and "start" not in options


func _heaviest(now: int) -> Playhead:
	var first := _heads[0].share(now)
	var second := _heads[1].share(now)
	var weights: Array[float] = [first, (1.0 - first) * second, (1.0 - first) * (1.0 - second)]
	return _heads[weights.find(weights.max())]


## `scatter` is the offset of a loop that was not told where to begin.
func _head(clip: int, mode: int, options: Dictionary, now: int, fade: int, scatter: int) -> Playhead:
	var speed: float = options.get("speed", 1.0)
	var fraction := float(speed < 0.0)
	if "time" in options:
		fraction = minf(options.time / _durations[clip], 1.0) if options.time > 0.0 else 0.0
	var phase := ceili(fraction * (LAP - 1))
	var head := Playhead.new()
	head.start = ticks(options.start) if "start" in options else now
	head.rate = _rate(clip, mode, speed)
	head.offset = (phase + 1) >> 1 if mode == Mode.PING_PONG else phase
	if _is_loose_loop(mode, options):
		head.offset = scatter
	elif mode != Mode.ONCE and "time" in options and _durations[clip] > 0.0:
		var passes: float = options.time / _durations[clip]
		if passes < 0.0 or passes > 1.0:
			head.offset = mini(int(fposmod(passes / (2.0 if mode == Mode.PING_PONG else 1.0), 1.0) * LAP), LAP - 1)
	head.clip = clip
	head.mode = mode
	head.first_share = float(fade == 0)
	# A little over, so that the fade is complete on time in 32-bit floats.
	head.share_rate = 0.0 if fade == 0 else (1.0 + 2.0 ** -23) / fade
	return head


## Laps a tick, in units of 2^-64.
func _rate(clip: int, mode: int, speed: float) -> int:
	if speed == 0.0 or (_durations[clip] == 0.0 and mode != Mode.ONCE):
		return 0
	var lap_ticks := _durations[clip] * 1e6 * (2.0 if mode == Mode.PING_PONG else 1.0)
	var exact := ceilf(absf(speed) / lap_ticks * LAP * LAP)
	var rate := int(exact) if exact < float(MOST) else MOST
	return -rate if speed < 0.0 else rate
