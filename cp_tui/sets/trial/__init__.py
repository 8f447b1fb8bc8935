"""A randomised trial of whether suggestions help people."""
