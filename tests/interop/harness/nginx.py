"""A real nginx in front of a case's server."""

from . import packages
from .bench import environment
from .processes import LOOPBACK, Process, free_port
from .servers import SERVERS
from .user import User

# One process, so that it stays the user who owns the folder and takes replicas strictly in turn.
_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    upstream mcp {{ {upstreams} }}
    server {{
        listen {listen};
        root .;
        proxy_http_version 1.1;
        proxy_buffering off;
        {locations}
    }}
}}
"""

# Hands a location's requests to the server as they are.
PASS = "proxy_pass http://mcp; proxy_set_header Host $http_host;"


def put_in_front(user: User, locations: str, *, path: str | None = None, replicas: int = 1) -> str:
    """Sends the user's commands through nginx, to `path` or the server's own. Gives nginx's origin."""
    nginx = packages.program("nginx", "install it (Debian's package is nginx-light)")
    ports = [user.bench.port(user.server_name, replica) for replica in range(replicas)]
    upstreams = " ".join(f"server {LOOPBACK}:{port};" for port in ports)
    port = free_port()
    config = user.home / "nginx.conf"
    config.write_text(_CONFIG.format(upstreams=upstreams, listen=f"{LOOPBACK}:{port}", locations=locations))
    process = Process([nginx, "-p", user.home, "-c", config, "-e", "stderr"], user.home, environment(user.home))
    user.cleanup.enter_context(process).wait_for_port(port)
    origin = f"http://{LOOPBACK}:{port}"
    user.address = f"{origin}{path or SERVERS[user.server_name].path}"
    return origin
