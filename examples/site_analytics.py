#!/usr/bin/env python3
"""An analytics service. Each goal is a rule in Sealpost, which derives its conversions."""

from collections import Counter
from dataclasses import dataclass, field
from threading import Lock
from urllib.parse import quote

from client import Api, Outbox
from launcher import launch
from web import Refusal, Request, Response

THINGS_TO_TRY = """
Add a site, and give it a goal of each kind:
  curl -X PUT HOST/sites/shop --json '{"domain": "shop.example.com"}'
  curl -X PUT HOST/sites/shop/goals/sale --json '{"name": "Sale", "path": "/thanks"}'
  curl -X PUT HOST/sites/shop/goals/news --json '{"name": "News", "event": "signup"}'

Track a visitor, who misses the goals once and then meets each, for two goal.converted:
  curl HOST/sites/shop/views --json '{"path": "/pricing"}'
  curl HOST/sites/shop/views --json '{"path": "/thanks"}'
  curl HOST/sites/shop/events --json '{"name": "signup"}'
  curl HOST/sites/shop
"""


@dataclass
class Site:
    id: str
    domain: str
    goals: dict[str, dict[str, str]] = field(default_factory=dict)
    views: Counter[str] = field(default_factory=Counter)


class Analytics:
    def __init__(self, sealpost: Api, _url: str) -> None:
        self.sealpost, self.outbox = sealpost, Outbox(sealpost)
        self.sites: dict[str, Site] = {}
        # Edits reach Sealpost in the order that they are made here. Tracking has its
        # own lock, so that it never waits for them.
        self.editing, self.counting = Lock(), Lock()

    def __call__(self, request: Request) -> Response:
        match request.method, request.path:
            case "PUT", ["sites", site]:
                return self.add_site(site, request.text("domain"))
            case "GET", ["sites", site]:
                return self.report(self.site(site))
            case "PUT", ["sites", site, "goals", goal]:
                return self.save_goal(self.site(site), goal, request)
            case "DELETE", ["sites", site, "goals", goal]:
                return self.delete_goal(self.site(site), goal)
            case "POST", ["sites", site, "views"]:
                return self.track_view(self.site(site), request.text("path"))
            case "POST", ["sites", site, "events"]:
                return self.track_event(self.site(site), request.text("name"))
        raise Refusal(404, "There is no such route.")

    def site(self, site_id: str) -> Site:
        if site_id not in self.sites:
            raise Refusal(404, "There is no such site.")
        return self.sites[site_id]

    def add_site(self, site_id: str, domain: str) -> Response:
        with self.editing:
            if site_id in self.sites:
                raise Refusal(409, "This site exists.")
            self.sealpost.call("PUT", f"/workspaces/{quote(site_id)}", {"name": domain})
            self.sites[site_id] = Site(site_id, domain)
        data = {"site_id": site_id, "domain": domain}
        self.outbox.publish(site_id, "site.created", data)
        return Response(201, data)

    def save_goal(self, site: Site, goal_id: str, request: Request) -> Response:
        name, event = request.text("name"), request.optional_text("event")
        kind = "event" if event else "path"
        where = {"name": event} if event else {"path": request.text("path")}
        rule = {"like": f"{kind}-goal", "name": name, "where": where}
        goal = {"site_id": site.id, "goal_id": goal_id, "name": name, "type": kind}
        with self.editing:
            # One call creates or changes the rule, and is safe to repeat.
            self.sealpost.call("PUT", rule_route(site, goal_id), rule)
            is_new = goal_id not in site.goals
            site.goals[goal_id] = goal
        self.outbox.publish(site.id, "goal.created" if is_new else "goal.updated", goal)
        return Response(201 if is_new else 200, goal)

    def delete_goal(self, site: Site, goal_id: str) -> Response:
        with self.editing:
            if goal_id not in site.goals:
                raise Refusal(404, "There is no such goal.")
            try:
                self.sealpost.call("DELETE", rule_route(site, goal_id))
            except Refusal as refusal:
                if refusal.status != 404:  # An earlier try may have lost its answer.
                    raise
            del site.goals[goal_id]
        data = {"site_id": site.id, "goal_id": goal_id}
        self.outbox.publish(site.id, "goal.deleted", data)
        return Response(204)

    def track_view(self, site: Site, path: str) -> Response:
        with self.counting:
            site.views[path] += 1
        self.outbox.publish(site.id, "pageview", {"path": path})
        return Response(202)

    def track_event(self, site: Site, name: str) -> Response:
        self.outbox.publish(site.id, "custom_event", {"name": name})
        return Response(202)

    def report(self, site: Site) -> Response:
        with self.counting:
            goals, views = list(site.goals.values()), dict(site.views)
        return Response(200, {"domain": site.domain, "goals": goals, "views": views})


def rule_route(site: Site, goal_id: str) -> str:
    return f"/rules/{quote(goal_id)}?workspace={quote(site.id)}"


if __name__ == "__main__":
    launch("site-analytics", Analytics, THINGS_TO_TRY)
