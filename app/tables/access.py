"""Tokens, sign-in links and browsers' cookies. Only their hashes are kept."""

import sqlalchemy as sa

from . import metadata

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("hash", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    # The API token that a link or a browser came from. Revoking it ends them too.
    sa.Column("parent_id", sa.ForeignKey("tokens.id")),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("expires_at", sa.BigInteger),
    sa.Column("revoked_at", sa.BigInteger),
)
