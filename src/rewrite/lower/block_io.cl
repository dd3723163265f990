/* One lane of a block read or write, with the parameters of vloadN and vstoreN. */

#define CLSAN_LOAD_ONE(index, pointer) ((pointer)[index])
#define CLSAN_STORE_ONE(value, index, pointer) ((void)((pointer)[index] = (value)))
