# Settings for the searxng service in compose.yaml. The secret key comes from SEARXNG_SECRET.
use_default_settings: true

search:
  formats: [html, json]  # Nightbrief asks for json, which is off by default

server:
  # The limiter allows only 4 JSON requests an hour. Without it, never publish this server's port.
  limiter: false
  public_instance: false
