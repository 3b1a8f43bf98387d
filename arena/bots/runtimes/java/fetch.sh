about=$(mvn --batch-mode --version)
maven=$(echo "$about" | sed -n 's/^Maven home: //p')
jdk=$(echo "$about" | sed -n 's/^Java version: .*, runtime: //p')

# Building the kit is the one sure way to fetch all that its plugins load.
(cd kit && MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn --batch-mode -Dmaven.repo.local="$ARENA_RUNTIME/repository" package)
rm -rf kit/target
# These tie each file to the mirror that it came from, which a build does not know.
find repository -name _remote.repositories -delete

# Wrappers, since JAVA_TOOL_OPTIONS is announced in every log, and Maven 3.8 has no MAVEN_ARGS.
mkdir bin
cat >bin/java <<END
#!/bin/sh
exec "$jdk/bin/java" \$ARENA_JAVA_OPTIONS "\$@"
END
cat >bin/mvn <<END
#!/bin/sh
export JAVA_HOME="$jdk" MAVEN_OPTS="\$ARENA_JAVA_OPTIONS -XX:TieredStopAtLevel=1 -Djansi.noreset=true"
[ -n "\$ARENA_BUILD_NETWORK" ] || set -- --offline "\$@"
exec "$maven/bin/mvn" --batch-mode -Dmaven.repo.local="\$TMPDIR/repository" -Dmaven.test.skip "\$@"
END
chmod +x bin/java bin/mvn
