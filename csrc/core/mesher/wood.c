#include "mesher/wood_plan.h"

sw_wood *sw_wood_plan(const sw_limbs *limbs) {
    size_t points = (size_t)limbs->offsets[limbs->count];
    sw_wood *wood = sw_allocate(1, sizeof *wood);
    if (!wood) {
        return NULL;
    }
    *wood =
        (sw_wood){*limbs, sw_allocate(points, sizeof(double)),
                  sw_allocate(3 * points, sizeof(float)), sw_allocate(3 * points, sizeof(float)),
                  sw_allocate_zeroed((size_t)limbs->count, sizeof(sw_tube))};
    if (wood->arcs && wood->alongs && wood->acrosses && wood->tubes) {
        sw_frame_limbs(wood);
        sw_find_grafts(wood);
        if (sw_lay_out_grids(wood) == SW_OK) {
            return wood;
        }
    }
    sw_wood_destroy(wood);
    return NULL;
}

void sw_wood_destroy(sw_wood *wood) {
    if (wood) {
        free(wood->arcs);
        free(wood->alongs);
        free(wood->acrosses);
        free(wood->tubes);
        free(wood->stations);
        free(wood->slots);
        free(wood);
    }
}

static void add_end(sw_wood_size *size, const sw_graft *graft, int64_t sides) {
    if (graft->host < 0) {
        size->vertices += 1;
        size->wedges += 1;
        size->triangles += sides;
        return;
    }
    int64_t rings = sw_collar_rings((int32_t)sides);
    int64_t rows = graft->hole.rows, columns = graft->hole.columns, rim = 2 * (rows + columns);
    size->vertices += rings * sides - (rows - 1) * (columns - 1);
    size->wedges += rings * (sides + 1) + rim + sides;
    size->triangles += 2 * rings * sides + rim + sides - 2 * rows * columns;
}

sw_wood_size sw_wood_measure(const sw_wood *wood) {
    sw_wood_size size = {0};
    for (int32_t limb = 0; limb < wood->limbs.count; limb++) {
        const sw_tube *tube = &wood->tubes[limb];
        int64_t sides = wood->limbs.sides[limb], rings = tube->ring_count;
        if (!tube->is_buried) {
            size.vertices += rings * sides;
            size.wedges += rings * (sides + 1);
            size.triangles += 2 * (rings - 1) * sides;
            add_end(&size, &tube->grafts[0], sides);
            add_end(&size, &tube->grafts[1], sides);
        }
    }
    return size;
}
