"""Writes PostgreSQL's password on the first start: once for the database, once as the server's passfile."""

import secrets
import sys
from pathlib import Path

from warpboard.home import write_private

folder = Path(sys.argv[1])
password = folder / "password"
if not password.exists():
    write_private(password, secrets.token_hex(24))
# The database runs as another user. Only its container and the server's mount this folder.
password.chmod(0o644)
write_private(folder / "passfile", f"*:*:*:warpboard:{password.read_text(encoding='utf-8')}\n")
