IN_A_MODULE = """
/* größer */ kernel void k(global int *out) { out[0] = in_a_module; }
"""
