"""Saying no to a visitor."""

from http import HTTPStatus


class Refused(Exception):
    """This exception refuses a request. Its text is shown to the visitor, whether on a page or from the API."""

    def __init__(self, text: str, status: int = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(text)
        self.status = status
