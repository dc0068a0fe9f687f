/*
 * Keeps a static heapflame from loading the name services in a container's nsswitch.conf, which
 * belong to another C library. Since 2.34, glibc has these two built in.
 */
#include <nss.h>

__attribute__((constructor)) static void use_only_built_in_name_services(void)
{
    (void)__nss_configure_lookup("hosts", "files dns");
}
