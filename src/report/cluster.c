#include "report/cluster.h"

#include "os/process.h"

/* Slurm's comes last: under mpirun in its job, that one numbers the nodes. */
long long job_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                            "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && isdigit((unsigned char)*value))
            return strtoll(value, NULL, 10);
    }
    return -1;
}

void add_expanded(struct text *out, const char *path)
{
    char host[256];
    os_host_name(host, sizeof host);
    for (; *path; path++) {
        if (*path != '%' || !path[1] || !strchr("rph%", path[1]))
            text_add_bytes(out, path, 1);
        else if (*++path == 'r')
            text_format(out, "%lld", job_rank() < 0 ? 0 : job_rank());
        else if (*path == 'p')
            text_format(out, "%d", os_process_id());
        else
            text_add(out, *path == 'h' ? host : "%");
    }
}

bool differs_by_rank(const char *path)
{
    return strstr(path, "%r") || strstr(path, "%p");
}
