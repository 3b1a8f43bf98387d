# The fetch and the builds must agree on these, or nothing precompiled is used. -trimpath lets the caches move.
export GOFLAGS="-trimpath -modcacherw -buildvcs=false" CGO_ENABLED=0 GOTOOLCHAIN=local GOWORK=off
