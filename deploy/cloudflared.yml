# A Cloudflare Tunnel that opens /mcp/context to providers, and nothing else. Put in your own
# tunnel and name, and set MCP_PUBLIC_URL=https://context.example.org.
tunnel: 00000000-0000-0000-0000-000000000000
credentials-file: /etc/cloudflared/nightbrief.json

ingress:
  - hostname: context.example.org
    path: ^/mcp/context$  # a regular expression, so it needs both anchors
    service: http://127.0.0.1:8001
  - service: http_status:404
