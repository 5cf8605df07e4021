"""The parts of the large preview: the decoded images, the zoomable canvas, the filmstrip and full-screen mode."""
