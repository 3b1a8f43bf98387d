from django.urls import include, path

from arena.site.api import api
from arena.site.views import accounts, entrants, errors, organisers, public

handler404 = errors.not_found

_competition = [
    path("", public.leaderboard, name="leaderboard"),
    path("table/", public.leaderboard_table, name="leaderboard_table"),
    path("standings.csv", public.standings_csv, name="standings_csv"),
    path("rules/", public.rules, name="rules"),
    path("rules.toml", public.rules_file, name="rules_file"),
    path("start/", public.start, name="start"),
    path("matches/", public.matches, name="matches"),
    path("final/", public.final, name="final"),
    path("final.csv", public.final_csv, name="final_csv"),
    path("final.zip", public.final_download, name="final_download"),
    path("final/report/<path:path>", public.final_report, name="final_report"),
    path("final/logs/<int:number>/", entrants.final_log, name="final_log"),
    path("team/", entrants.team, name="team"),
    path("team/change/", entrants.change_team, name="change_team"),
    path("upload/", entrants.upload, name="upload"),
    path("manage/", organisers.manage, name="manage"),
    path("manage/change/", organisers.change_competition, name="change_competition"),
    path("manage/edit/", organisers.edit, name="edit"),
    path("manage/final/", organisers.plan_final, name="plan_final"),
    path("manage/grading.csv", organisers.grading_sheet, name="grading_sheet"),
    path("manage/sources.zip", organisers.sources, name="sources"),
]
urlpatterns = [
    path("", public.home, name="home"),
    path("c/<slug:slug>/", include(_competition)),
    path("rules/", public.full_rules, name="full_rules"),
    path("kits/<slug:language>.zip", public.kit, name="kit"),
    path("bots/<int:number>/", public.version, name="version"),
    path("bots/<int:number>/source.zip", entrants.source, name="source"),
    path("bots/<int:number>/activate/", entrants.activate, name="activate"),
    path("matches/<int:number>/", public.match, name="match"),
    path("matches/<int:number>/boards/<int:board>/", public.match, name="replay"),
    path("matches/<int:number>/logs/<int:index>/", entrants.match_log, name="match_log"),
    path("sign-up/", accounts.sign_up, name="sign_up"),
    path("sign-in/", accounts.sign_in, name="sign_in"),
    path("sign-out/", accounts.sign_out, name="sign_out"),
    path("welcome/<slug:secret>/", accounts.ticket, name="ticket"),
    path("join/<slug:code>/", accounts.invitation, name="invitation"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/", accounts.new_token, name="new_token"),
    path("account/tokens/<int:number>/revoke/", accounts.revoke_token, name="revoke_token"),
    path("manage/", organisers.overview, name="overview"),
    path("manage/new/", organisers.edit, name="new_competition"),
    path("manage/failures/clear/", organisers.clear_failures, name="clear_failures"),
    path("manage/queue/<int:number>/reject/", organisers.reject, name="reject"),
    path("manage/users/<int:number>/", organisers.change_user, name="change_user"),
    path("manage/teams/<int:number>/", organisers.manage_team, name="manage_team"),
    path("api/", api.urls),
]
