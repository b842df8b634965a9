"""What people correct and label in a recording: its transcript, spans, goals and interviews."""
