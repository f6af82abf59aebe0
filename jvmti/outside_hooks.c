/* What reaches outside the JVM: a process, a native library or a server, which make a test opaque; and its exit. */
#include "jvmti/hooks.h"
#include "jvmti/inputs.h"
#include "jvmti/java.h"

#include <dirent.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Only the program's name is kept: its arguments may hold secrets. */
static void on_process(ag_hook_call *call) {
    if (!ag_length(call->env, call->first)) return;
    br_str program = ag_text(&call->text, call->env, (*call->env)->GetObjectArrayElement(call->env, call->first, 0));
    ag_input(call->env, IDX_START_PROCESS, br_str_before(br_str_after_last(program, '/'), ' '));
}

/* A port, or else the path of a Unix-domain socket. */
typedef struct {
    jint port;
    br_str path;
} endpoint;

static bool is_bound_to(int fd, endpoint wanted) {
    union {
        struct sockaddr any;
        struct sockaddr_in6 inet; /* the port lies at the same place for IPv4 */
        struct sockaddr_un local;
    } address;
    memset(&address, 0, sizeof address);
    socklen_t len = sizeof address;
    if (getsockname(fd, &address.any, &len) != 0) return false;
    const char *path = address.local.sun_path;
    if (wanted.path.len)
        return address.any.sa_family == AF_UNIX &&
               br_str_eq((br_str){path, strnlen(path, sizeof address.local.sun_path)}, wanted.path);
    return (address.any.sa_family == AF_INET || address.any.sa_family == AF_INET6) &&
           ntohs(address.inet.sin6_port) == wanted.port;
}

static bool is_served_by(int fd, endpoint wanted) {
    socklen_t len = sizeof(int);
    int is_listening = 0, type = 0;
    return is_bound_to(fd, wanted) && getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &len) == 0 &&
           getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &len) == 0 && (is_listening || type == SOCK_DGRAM);
}

static bool is_own(endpoint wanted) {
    static atomic_int last_server = -1;
    if (is_served_by(last_server, wanted)) return true;
    DIR *descriptors = opendir("/dev/fd");
    if (!descriptors) return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        found = entry->d_name[0] != '.' && is_served_by(fd, wanted);
        if (found) last_server = fd;
    }
    closedir(descriptors);
    return found;
}

static br_str argument_text(ag_hook_call *call) {
    return ag_text(&call->text, call->env, AG_GET(call->env, call->first, "toString", AG_STRING));
}

static void on_connect(ag_hook_call *call) {
    if (is_own((endpoint){.port = call->number})) return;
    /* "name/address", with no look-up. */
    br_str address = argument_text(call);
    br_str name = br_str_split(&address, '/');
    br_buf_printf(&call->more_text, "%.*s:%d", BR_FMT(name.len ? name : address), call->number);
    ag_input(call->env, IDX_CONNECT, br_buf_view(&call->more_text));
}

static void on_local_connect(ag_hook_call *call) {
    br_str path = argument_text(call);
    if (!path.len || !is_own((endpoint){.path = path})) ag_input(call->env, IDX_CONNECT, path);
}

static void on_native(ag_hook_call *call) {
    ag_input(call->env, IDX_LOAD_NATIVE, argument_text(call));
}

static void on_halt(ag_hook_call *call) {
    if (call->number) ag.exits_badly = true;
}

#define ADDRESS "Ljava/net/InetAddress;I"

const ag_hook AG_OUTSIDE_HOOKS[] = {
    {"java/lang/ProcessImpl", "start", "([" AG_STRING, on_process, .first = 1},
    {"sun/nio/ch/Net", "connect", "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;" ADDRESS, on_connect, 3,
     .number = 4},
    {"java/net/AbstractPlainSocketImpl", "doConnect", "(" ADDRESS, on_connect, 1, .number = 2},
    {"sun/nio/ch/UnixDomainSockets", "connect", "(Ljava/io/FileDescriptor;Ljava/nio/file/Path;", on_local_connect,
     .first = 2},
    {"java/lang/Runtime", "load0", "(Ljava/lang/Class;" AG_STRING, on_native, .first = 2},
    {"java/lang/Runtime", "loadLibrary0", "(Ljava/lang/Class;" AG_STRING, on_native, .first = 2},
    {"java/lang/foreign/SymbolLookup", "libraryLookup", "(L", on_native, 1, .is_optional = true},
    {"java/lang/Shutdown", "halt", "(I)V", on_halt, .number = 1},
    {0},
};
