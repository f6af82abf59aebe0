/* What reaches outside the JVM: a process, a native library or a server, which make a test opaque; and its exit. */
#include "jvmti/hooks.h"
#include "jvmti/inputs.h"
#include "jvmti/java.h"

#include <dirent.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

/* Only the program's name is kept: its arguments may hold secrets. */
static void on_process(ag_hook_call *call) {
    if (!ag_length(call->env, call->first)) return;
    br_str program = ag_text(&call->text, call->env, (*call->env)->GetObjectArrayElement(call->env, call->first, 0));
    ag_input(call->env, IDX_START_PROCESS, br_str_before(br_str_after_last(program, '/'), ' '));
}

static bool is_served_by(int fd, jint port) {
    struct sockaddr_in6 address = {0}; /* the port lies at the same place for IPv4 */
    socklen_t address_len = sizeof address, flag_len = sizeof(int);
    int is_listening = 0, type = 0;
    return getsockname(fd, (struct sockaddr *)&address, &address_len) == 0 &&
           (address.sin6_family == AF_INET || address.sin6_family == AF_INET6) && ntohs(address.sin6_port) == port &&
           getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &flag_len) == 0 &&
           getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &flag_len) == 0 && (is_listening || type == SOCK_DGRAM);
}

static bool is_own_port(jint port) {
    static atomic_int last_server = -1;
    if (is_served_by(last_server, port)) return true;
    DIR *descriptors = opendir("/dev/fd");
    if (!descriptors) return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        found = entry->d_name[0] != '.' && is_served_by(fd, port);
        if (found) last_server = fd;
    }
    closedir(descriptors);
    return found;
}

static void on_connect(ag_hook_call *call) {
    if (is_own_port(call->number)) return;
    /* "name/address", with no look-up. */
    br_str address = ag_text(&call->text, call->env, AG_GET(call->env, call->first, "toString", AG_STRING));
    br_str name = br_str_split(&address, '/');
    br_buf_printf(&call->more_text, "%.*s:%d", BR_FMT(name.len ? name : address), call->number);
    ag_input(call->env, IDX_CONNECT, br_buf_view(&call->more_text));
}

static void on_text(ag_hook_call *call) {
    ag_input(call->env, (idx_input)call->row->detail,
             ag_text(&call->text, call->env, AG_GET(call->env, call->first, "toString", AG_STRING)));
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
    {"sun/nio/ch/UnixDomainSockets", "connect", "(Ljava/io/FileDescriptor;Ljava/nio/file/Path;", on_text, 2,
     .detail = IDX_CONNECT},
    {"java/lang/Runtime", "load0", "(Ljava/lang/Class;" AG_STRING, on_text, 2, .detail = IDX_LOAD_NATIVE},
    {"java/lang/Runtime", "loadLibrary0", "(Ljava/lang/Class;" AG_STRING, on_text, 2, .detail = IDX_LOAD_NATIVE},
    {"java/lang/foreign/SymbolLookup", "libraryLookup", "(L", on_text, 1, .detail = IDX_LOAD_NATIVE,
     .is_optional = true},
    {"java/lang/Shutdown", "halt", "(I)V", on_halt, .number = 1},
    {0},
};
