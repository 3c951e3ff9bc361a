"""When a score becomes a call."""

CALL_THRESHOLD = 0.5  # scores are probabilities, so a call is D where D is at least as likely as not

# For a model whose response to mutations was never measured: half the way from certainty to a call.
UNMEASURED_NOISE = 0.25
