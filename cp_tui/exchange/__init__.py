"""Files that go into and out of a study."""
