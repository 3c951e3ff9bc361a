"""When a score becomes a call."""

CALL_THRESHOLD = 0.5  # scores are probabilities, so a call is D where D is at least as likely as not
