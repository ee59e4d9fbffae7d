"""One thin function per platform, each over the student-facing view of a result."""
