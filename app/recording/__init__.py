"""Recording a talk: the microphone, and the file."""
