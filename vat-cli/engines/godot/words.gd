@tool
extends RefCounted
## A list of entries of 16 bytes, in a texture that vat_entry() reads.

const ENTRIES_IN_ROW := 1024
const HALVES_IN_ROW := ENTRIES_IN_ROW * 8

var texture: ImageTexture
var _halves := PackedFloat32Array()
var _changed := false


func _init(bytes: int) -> void:
	_halves.resize(maxi(ceili(bytes / 2.0 / HALVES_IN_ROW), 1) * HALVES_IN_ROW)
	texture = ImageTexture.create_from_image(_image())


func write(first_byte: int, bytes: PackedByteArray) -> void:
	for at in range(0, bytes.size(), 2):
		_halves[(first_byte + at) >> 1] = bytes.decode_u16(at)
	# One upload serves all of a frame's changes.
	if not _changed:
		_changed = true
		_upload.call_deferred()


func _upload() -> void:
	texture.update(_image())
	_changed = false


func _image() -> Image:
	@warning_ignore("integer_division")
	var height := _halves.size() / HALVES_IN_ROW
	return Image.create_from_data(ENTRIES_IN_ROW * 2, height, false, Image.FORMAT_RGBAF, _halves.to_byte_array())
