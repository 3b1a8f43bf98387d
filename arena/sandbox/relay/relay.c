/* The first process of every container. It starts the bot as an unprivileged user, and carries the bot's connection
 * and its use of resources over the container's own stream, so the engine need share no file or socket with the host.
 *
 *     arena-relay USER FILTER SOCKET COMMAND...
 *
 * FILTER is a seccomp program in hexadecimal. SOCKET is the path that the bot will listen on, or "-" if it uses stdio.
 * What arrives on stdin goes to the bot, and its end stops the container. The bot's log goes to stderr. Stdout carries
 * frames: a letter, a length of four bytes (big-endian), and that many bytes.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONNECTED = 'L', DATA = 'D', CLOSED = 'C', USAGE = 'U', EXITED = 'X', BROKEN = 'B' };
enum { METERS = 4, CHUNK = 65536, HEADER = 5, SHORTEST_WAIT_MS = 50, LONGEST_WAIT_MS = 1000 };

static const char *const METER_FILES[2][METERS] = {
    {"cpu.stat", "memory.current", "memory.events", "pids.events"},
    {"cpuacct/cpuacct.usage", "memory/memory.max_usage_in_bytes", "memory/memory.oom_control", "pids/pids.events"},
};
static int meters[METERS];

static void send_frame(char kind, const void *data, size_t size) {
    static char frame[HEADER + CHUNK];
    uint32_t length = htonl(size);
    frame[0] = kind;
    memcpy(frame + 1, &length, sizeof length);
    memcpy(frame + HEADER, data, size);
    for (size_t sent = 0; sent < HEADER + size;) {
        ssize_t count = write(STDOUT_FILENO, frame + sent, HEADER + size - sent);
        if (count < 0 && errno != EINTR) _exit(1);
        sent += count > 0 ? count : 0;
    }
}

/* The sandbox's failure, which must not be taken for the bot's. */
static void give_up(const char *step) {
    char text[256];
    send_frame(BROKEN, text, snprintf(text, sizeof text, "%s: %s", step, strerror(errno)));
    _exit(1);
}

static void open_meters(void) {
    int folder = open("/sys/fs/cgroup", O_PATH | O_CLOEXEC);
    int is_v1 = faccessat(folder, "cgroup.controllers", F_OK, 0) != 0;
    for (int i = 0; i < METERS; i++)
        if ((meters[i] = openat(folder, METER_FILES[is_v1][i], O_RDONLY | O_CLOEXEC)) < 0) give_up(METER_FILES[is_v1][i]);
}

/* The files' contents as they are, each ended by a zero byte. */
static void send_usage(void) {
    char text[METERS * 1025];
    size_t size = 0;
    for (int i = 0; i < METERS; i++) {
        ssize_t count = pread(meters[i], text + size, 1024, 0);
        if (count <= 0) return;
        size += count;
        text[size++] = 0;
    }
    send_frame(USAGE, text, size);
}

static void become_bot(uid_t user, const char *hex, int input, int output, char **command) {
    size_t size = strlen(hex) / 2;
    unsigned char *code = malloc(size);
    for (size_t i = 0; i < size; i++) sscanf(hex + 2 * i, "%2hhx", code + i);
    struct sock_fprog filter = {size / sizeof(struct sock_filter), (struct sock_filter *)code};
    if (setgroups(0, NULL) || setgid(user) || setuid(user)) give_up("dropping root");
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) give_up("seccomp");
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    signal(SIGPIPE, SIG_DFL);
    execvp(command[0], command);
    fprintf(stderr, "%s: %s\n", command[0], strerror(errno));
    _exit(127);
}

/* A link is never followed, though there is nothing in the container for one to lead to. */
static int connect_to(const char *path) {
    struct stat status;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (lstat(path, &status) || !S_ISSOCK(status.st_mode)) return -1;
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0) return connection;
    close(connection);
    return -1;
}

static void wake(int number) { (void)number; }

int main(int count, char **arguments) {
    if (count < 5) return 2;
    const char *path = arguments[3];
    int to_bot = -1, from_bot = -1, input[2], output[2], is_connected = strcmp(path, "-") == 0;
    open_meters();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, wake);
    fchmod(STDERR_FILENO, 0666);
    if (is_connected) {
        if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC)) give_up("pipe");
        fchmod(input[0], 0666);
        fchmod(output[1], 0666);
        to_bot = input[1];
        from_bot = output[0];
        fcntl(to_bot, F_SETFL, O_NONBLOCK);
    } else {
        input[0] = open("/dev/null", O_RDONLY | O_CLOEXEC);
        output[1] = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    }
    pid_t bot = fork();
    if (bot < 0) give_up("fork");
    if (bot == 0) become_bot(atoi(arguments[1]), arguments[2], input[0], output[1], arguments + 4);
    close(input[0]);
    close(output[1]);

    static char pending[CHUNK], data[CHUNK];
    ssize_t pending_size = 0, pending_sent = 0;
    int status = -1, wait_ms = SHORTEST_WAIT_MS;
    for (;;) {
        if (!is_connected && (to_bot = from_bot = connect_to(path)) >= 0) {
            is_connected = 1;
            send_frame(CONNECTED, "", 0);
        }
        int is_pending = pending_sent < pending_size;
        struct pollfd waits[] = {
            {STDIN_FILENO, is_pending ? 0 : POLLIN, 0},
            {is_pending ? to_bot : -1, POLLOUT, 0},
            {from_bot, POLLIN, 0},
        };
        /* Once the bot has exited, pass on what it had written, and no more. */
        int ready = poll(waits, 3, status >= 0 ? 0 : is_connected ? wait_ms : 5);
        if (ready < 0 && errno != EINTR) give_up("poll");
        /* The relay's own time is charged to the bot, so the longer that all is quiet, the less often it wakes. */
        wait_ms = ready || !is_connected ? SHORTEST_WAIT_MS : MIN(wait_ms + wait_ms / 10, LONGEST_WAIT_MS);
        if (waits[0].revents) {
            pending_sent = 0;
            if (is_pending || (pending_size = read(STDIN_FILENO, pending, CHUNK)) <= 0) return 0;
        } else if (waits[1].revents) {
            ssize_t sent = write(to_bot, pending + pending_sent, pending_size - pending_sent);
            pending_sent = sent >= 0 ? pending_sent + sent : errno == EAGAIN ? pending_sent : pending_size;
        }
        /* Usage goes first, so that the referee has the cost of an answer by the time it has the answer. */
        if (waits[2].revents || !(waits[0].revents || waits[1].revents)) send_usage();
        if (waits[2].revents) {
            ssize_t size = read(from_bot, data, CHUNK);
            if (size > 0) {
                send_frame(DATA, data, size);
            } else if (size == 0 || errno != EAGAIN) {
                send_frame(CLOSED, "", 0);
                from_bot = -1;
            }
        } else if (status >= 0) {
            send_frame(EXITED, &(unsigned char){status}, 1);
            return 0;
        }
        int how;
        for (pid_t ended; (ended = waitpid(-1, &how, WNOHANG)) > 0;)
            if (ended == bot) status = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
    }
}
