"""Every refusal looks the same: a page, or JSON from the API."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from arena.site.refusal import Refused


def refusal_response(request: HttpRequest, refusal: Refused) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": str(refusal)}, status=refusal.status)
    back = request.headers.get("Referer", "")
    is_ours = back.startswith(request.build_absolute_uri("/"))
    context = {"text": str(refusal), "back": back if is_ours else None}
    return render(request, "site/refusal.html", context, status=refusal.status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_response(request, Refused("There is nothing here.", HTTPStatus.NOT_FOUND))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = "That form is out of date, or came from another site. Load its page again, and retry."
    return refusal_response(request, Refused(text, HTTPStatus.FORBIDDEN))
