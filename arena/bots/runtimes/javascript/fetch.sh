# The sandbox's PATH does not reach a Node that shares its folder with other things.
node=$(node -p process.execPath)
npm=${node%/bin/*}/lib/node_modules/npm/bin/npm-cli.js
mkdir bin
ln -s "$node" bin/node
if [ -f "$npm" ]; then ln -s "$npm" bin/npm; fi

cd kit
npm ci --cache "$ARENA_RUNTIME/npm-cache" --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel http
rm -rf "$ARENA_RUNTIME/npm-cache"
