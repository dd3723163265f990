/* Prints the name and the version of the platform that the tests will use. */
#include "case.h"

int main(void)
{
    cl_platform_id platform;
    char name[256], version[256];
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    OK(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    printf("%s, %s\n", name, version);
}
