"""Benchside: from recordings of laboratory work to a video question-answering benchmark."""
