/* The same trace points in Tracy, timed the same way.
 *
 *     bench_tracy points | sustained SPANS
 *
 * A child process stands in for Tracy's server on the loopback, and throws away what it gets. The
 * figures are the client's alone. */
#if __has_include(<tracy/Tracy.hpp>)

#include <common/TracyProtocol.hpp>
#include <tracy/Tracy.hpp>

extern "C" {
#include "measure.h"
}

#include <arpa/inet.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

#define TEXT "01234567890123456789012345678901"

static const char *volatile text = TEXT;

BURST_OF(span, ZoneScopedN("span"))
BURST_OF(integers, ZoneScopedN("integers"); ZoneValue(i); ZoneValue(i + 1))
BURST_OF(string, ZoneScopedN("string"); ZoneText(text, sizeof TEXT - 1))
BURST_OF(instant, TracyMessageL("instant"))
BURST_OF(counter, TracyPlot("counter", static_cast<int64_t>(i)))
BURST_OF(one_off_name, ZoneScopedN("call"); ZoneName(text, strlen(text)))

[[noreturn]] static void drain(uint16_t port) {
    sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    for (int tries = 0;
         connect(server, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0;) {
        if (++tries == 1000) {
            _exit(1);
        }
        usleep(10000);
    }
    send(server, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize, 0);
    send(server, &tracy::ProtocolVersion, sizeof tracy::ProtocolVersion, 0);
    static char bytes[1 << 20];
    while (recv(server, bytes, sizeof bytes, 0) > 0) {
    }
    _exit(0);
}

/* Its thread has sent everything once the process uses next to no CPU. */
static void await_sending() {
    for (double before_ns = 0; process_cpu_ns() - before_ns > 2e6;) {
        before_ns = process_cpu_ns();
        usleep(20000);
    }
}

static void measure_sustained(long spans) {
    double read_ns = measure_read_ns();
    double start_ns = process_cpu_ns();
    for (long i = 0; i < spans / BURST; i++) {
        span();
    }
    await_sending();
    printf("span %.4f\n", (process_cpu_ns() - start_ns) / static_cast<double>(spans) / read_ns);
}

static void measure_points() {
    static const struct {
        const char *name;
        void (*burst)();
    } kinds[] = {{"span", span},       {"integers", integers}, {"string", string},
                 {"instant", instant}, {"counter", counter},   {"one_off_name", one_off_name}};
    measure_bursts(integers); /* so that its queue has grown */
    for (const auto &kind : kinds) {
        await_sending();
        print_cost(kind.name, measure_bursts(kind.burst));
    }
}

int main(int argc, char **argv) {
    const char *port = getenv("TRACY_PORT");
    if (!port || argc < 2) {
        fputs("usage: TRACY_PORT=N bench_tracy points | sustained SPANS\n", stderr);
        return 2;
    }
    if (fork() == 0) {
        drain(static_cast<uint16_t>(strtol(port, nullptr, 10)));
    }
    for (int tries = 0; !TracyIsConnected; tries++) {
        if (tries == 1000) {
            fputs("bench_tracy: the client took no connection\n", stderr);
            _exit(1);
        }
        usleep(10000);
    }
    if (argc > 2) {
        measure_sustained(strtol(argv[2], nullptr, 10));
    } else {
        measure_points();
    }
    fflush(stdout);
    _exit(0); /* at exit, the client would wait for the server's questions */
}

#endif
