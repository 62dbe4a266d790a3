"""For tests of what travels from hop to hop."""

import re

from .wire import reply


def time_left(request):
    return int(request["Ballast-Timeout"])


def member(request):
    """The parts of Ballast's baggage member, by their letters."""
    [value] = re.findall(r"(?:^|,) *ballast=([^,]*)", request["baggage"])
    return {part[0]: part[1:] for part in value.split(".")}


def baggage_of(request):
    """The fields that a service with OpenTelemetry would pass on."""
    return {"baggage": request["baggage"]} if request["baggage"] else {}


def calling(client):
    """A service that answers with the status of one call of its own."""
    return lambda request: reply(client.call(request.method, request.target, baggage_of(request)).status)
