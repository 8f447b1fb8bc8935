"""What commands report. Each record is printed as JSON under these field names, so they only ever grow."""
