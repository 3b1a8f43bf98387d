. ./settings.sh
export GOPATH="$ARENA_RUNTIME/go" GOMODCACHE="$ARENA_RUNTIME/modules" GOCACHE="$ARENA_RUNTIME/compiled"
cd kit
go generate
go build -v -o /dev/null
