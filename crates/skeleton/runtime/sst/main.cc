// The only file that sst++ compiles. SST/macro runs it once for each rank.
extern "C" int oribi_run_rank(int argc, char **argv);

int main(int argc, char **argv) { return oribi_run_rank(argc, argv); }
