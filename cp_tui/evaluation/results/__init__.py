"""What commands report. Each record is printed as JSON, so a field may be added but never renamed or removed."""
