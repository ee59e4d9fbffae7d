"""Both ends of the process boundary. This end is trusted; `worker/` is the other."""
