"""`status` and `calibrations`: how a study is getting on."""
