// Preloaded into pocld by scripts/remote. pocld 6.0 opens its port for other servers on every interface, whatever
// address it is given. This binds it to 127.0.0.1.

#define _GNU_SOURCE
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, __CONST_SOCKADDR_ARG given, socklen_t size_bytes) {
    if (given.__sockaddr__->sa_family != AF_INET) return syscall(SYS_bind, socket, given.__sockaddr__, size_bytes);
    struct sockaddr_in address = *given.__sockaddr_in__;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return syscall(SYS_bind, socket, &address, sizeof address);
}
