"""Makes, finds and revokes secrets: API tokens, sign-in links and browsers' cookies."""

import hashlib
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa

from warpboard import home
from warpboard.errors import InputError

from .. import clock
from ..database import Database, upsert
from ..tables.access import tokens

Scope = Literal["read", "submit", "admin"]
Kind = Literal["api", "link", "browser"]

#: Each scope includes those before it.
SCOPES: tuple[Scope, ...] = ("read", "submit", "admin")
LIFETIME_SECONDS = {"link": 15 * 60, "browser": 365 * 86400}
SHORTEST_ADMIN_TOKEN = 8
_VALID = sa.and_(
    tokens.c.hash == sa.bindparam("wanted_hash"),
    tokens.c.kind == sa.bindparam("wanted_kind"),
    tokens.c.revoked_at.is_(None),
    sa.or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > sa.bindparam("now")),
)
_HOLDER = (sa.func.coalesce(tokens.c.parent_id, tokens.c.id), tokens.c.name, tokens.c.scope)
# Every request runs it, and building it costs more than that.
_FIND_HOLDER = sa.select(*_HOLDER).where(_VALID)


@dataclass(frozen=True)
class Holder:
    """`token_id` is the API token from which the holder's rights come."""

    token_id: int
    name: str
    scope: Scope

    def may(self, needed: Scope) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(needed)


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _wanted(secret: str, kind: Kind) -> dict[str, object]:
    return {"wanted_hash": _hash(secret), "wanted_kind": kind, "now": clock.now()}


def issue(
    connection: sa.Connection,
    kind: Kind,
    name: str,
    scope: Scope,
    parent_id: int | None = None,
    secret: str = "",
) -> str:
    secret = secret or f"wb_{secrets.token_urlsafe(32)}"
    lifetime = LIFETIME_SECONDS.get(kind)
    row = {
        "hash": _hash(secret),
        "kind": kind,
        "name": name,
        "scope": scope,
        "parent_id": parent_id,
        "created_at": clock.now(),
        "expires_at": lifetime and clock.now() + lifetime * clock.SECOND,
    }
    connection.execute(upsert(connection, tokens).on_conflict_do_nothing(), row)
    return secret


def find_holder(connection: sa.Connection, secret: str, kind: Kind) -> Holder | None:
    row = connection.execute(_FIND_HOLDER, _wanted(secret, kind)).first()
    return Holder(*row) if row else None


def revoke(connection: sa.Connection, token_id: int) -> None:
    """End an API token, and the links and browsers that it signed in."""
    family = sa.or_(tokens.c.id == token_id, tokens.c.parent_id == token_id)
    connection.execute(
        tokens.update().where(family, tokens.c.revoked_at.is_(None)).values(revoked_at=clock.now())
    )


def list_api_tokens(connection: sa.Connection) -> list[dict[str, Any]]:
    rows = connection.execute(sa.select(tokens).where(tokens.c.kind == "api").order_by(tokens.c.id))
    return [
        {
            "id": row.id,
            "name": row.name,
            "scope": row.scope,
            "created_at": clock.to_iso(row.created_at),
            "revoked_at": row.revoked_at and clock.to_iso(row.revoked_at),
        }
        for row in rows
    ]


def use_up(connection: sa.Connection, secret: str, kind: Kind) -> Holder | None:
    """Delete a link or a browser's cookie, and say whose it was."""
    row = connection.execute(tokens.delete().where(_VALID).returning(*_HOLDER), _wanted(secret, kind)).first()
    return Holder(*row) if row else None


def signin_path(connection: sa.Connection, holder: Holder) -> str:
    """A link that signs one browser in, with the holder's rights."""
    connection.execute(tokens.delete().where(tokens.c.expires_at < clock.now()))
    return f"/signin?code={issue(connection, 'link', holder.name, holder.scope, holder.token_id)}"


def ensure_admin(database: Database) -> Holder:
    """Make the data folder's admin token valid: WARPBOARD_ADMIN_TOKEN, else the saved one, else a new one."""
    given, saved = os.environ.get("WARPBOARD_ADMIN_TOKEN", "").strip(), home.saved_admin_token()
    if given and len(given) < SHORTEST_ADMIN_TOKEN:
        raise InputError(f"WARPBOARD_ADMIN_TOKEN needs at least {SHORTEST_ADMIN_TOKEN} characters")
    with database.write() as connection:
        if given and saved and given != saved and (replaced := find_holder(connection, saved, "api")):
            revoke(connection, replaced.token_id)
        secret = issue(connection, "api", "admin", "admin", secret=given or saved or "")
        if not find_holder(connection, secret, "api"):
            if given:
                raise InputError("WARPBOARD_ADMIN_TOKEN was revoked: set another, or unset it")
            secret = issue(connection, "api", "admin", "admin")
        holder = find_holder(connection, secret, "api")
    assert holder
    if secret != saved:
        home.write_private(home.admin_token_file(), f"{secret}\n")
    return holder


def ensure_worker_token(database: Database, file: Path) -> None:
    """Keep a valid `submit` token in a file that workers share."""
    saved = file.read_text(encoding="utf-8").strip() if file.exists() else ""
    with database.write() as connection:
        if not find_holder(connection, saved, "api"):
            home.write_private(file, issue(connection, "api", "workers", "submit") + "\n")


def all_rows(connection: sa.Connection) -> Sequence[sa.Row[Any]]:
    return connection.execute(sa.select(tokens).order_by(tokens.c.id)).all()


def put_back(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> None:
    """Add a server's own tokens to restored ones, so that a restore locks nobody out."""
    new_ids: dict[int | None, int | None] = {None: None}
    for row in rows:
        new_id = connection.scalar(sa.select(tokens.c.id).where(tokens.c.hash == row.hash))
        if new_id is None:
            values = row._asdict() | {"parent_id": new_ids[row.parent_id]}
            del values["id"]
            new_id = connection.execute(tokens.insert().returning(tokens.c.id), values).scalar_one()
        elif row.revoked_at:
            revoke(connection, new_id)
        new_ids[row.id] = new_id
