"""Why a request is refused. Routes let these pass, and the server turns them into answers."""


class Refusal(Exception):
    status = 400


class NotSignedIn(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class Gone(Refusal):
    status = 410
