"""API tokens."""

from typing import Any

from fastapi import APIRouter

from warpboard.document import Name, Strict

from ..access import tokens
from ..access.guard import needs
from ..errors import Conflict, NotFound
from ..web import Db, RowId

router = APIRouter(tags=["access"])


class TokenRequest(Strict):
    name: Name
    scope: tokens.Scope = "submit"


@router.post("/tokens", status_code=201)
def create_token(database: Db, request: TokenRequest) -> dict[str, Any]:
    """The secret is in this answer and nowhere else."""
    with database.write() as connection:
        secret = tokens.issue(connection, "api", request.name, request.scope)
        holder = tokens.find_holder(connection, secret, "api")
    assert holder
    return {"id": holder.token_id, "name": holder.name, "scope": holder.scope, "token": secret}


@router.get("/tokens")
@needs("admin")
def list_tokens(database: Db) -> dict[str, Any]:
    with database.read() as connection:
        return {"items": tokens.list_api_tokens(connection), "next": None}


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(database: Db, token_id: RowId) -> None:
    """Also signs out the browsers that the token signed in."""
    with database.write() as connection:
        valid = {
            token["id"]: token for token in tokens.list_api_tokens(connection) if not token["revoked_at"]
        }
        if token_id not in valid:
            raise NotFound(f"there is no valid token {token_id}")
        if [token["id"] for token in valid.values() if token["scope"] == "admin"] == [token_id]:
            raise Conflict("this is the last admin token: make another first")
        tokens.revoke(connection, token_id)
