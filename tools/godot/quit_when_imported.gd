# Only the editor imports, and its --quit does not wait for that.
tool
extends EditorPlugin


func _process(_delta: float) -> void:
	if File.new().file_exists("res://plant.glb.import"):
		if not get_editor_interface().get_resource_filesystem().is_scanning():
			OS.kill(OS.get_process_id())  # its own shutdown can crash
