"""`recalibrate`: a new calibration from judgments."""
