#include "flow/flow.h"

#include "base/random.h"

#define FIRST_AREA 0.1
#define SMALLEST_PORTION 1e-5

/* A traversal pushes each branch at most once; the stack has room for two nested traversals. */
static bool reserve(sw_flow *flow, size_t count) {
    sw_branch *branches = sw_reserve(flow->branches, &flow->capacity, count, sizeof *branches);
    flow->branches = branches ? branches : flow->branches;
    sw_portion *stack = sw_reserve(flow->stack, &flow->stack_capacity, 2 * count, sizeof *stack);
    flow->stack = stack ? stack : flow->stack;
    return branches && stack;
}

static sw_vec end_of(const sw_branch *branch) {
    return sw_advance(branch->start, branch->direction, branch->length);
}

/* The mean of the tips beyond a branch, weighted by their share of the resource. */
static sw_vec canopy_of(const sw_flow *flow, int32_t index, sw_portion *stack) {
    sw_vec mean = {0, 0, 0};
    stack[0] = (sw_portion){index, 1};
    for (size_t top = 1; top > 0;) {
        sw_portion next = stack[--top];
        const sw_branch *branch = &flow->branches[next.branch];
        if (branch->child == 0 || next.amount < SMALLEST_PORTION) {
            mean = sw_advance(mean, end_of(branch), next.amount);
            continue;
        }
        stack[top++] = (sw_portion){branch->child + 1, next.amount * (1 - flow->settings.ratio)};
        stack[top++] = (sw_portion){branch->child, next.amount * flow->settings.ratio};
    }
    return mean;
}

/* The axis along which a tip's two children separate: perpendicular to the tip and to the
 * direction out of the canopy, so that neither grows back into it. */
static sw_vec split_axis(const sw_flow *flow, int32_t index, sw_portion *stack) {
    const sw_branch *tip = &flow->branches[index];
    int32_t ancestor = index;
    for (int level = 0; level < flow->settings.canopy_levels && ancestor > 0; level++) {
        ancestor = flow->branches[ancestor].parent;
    }
    sw_random random = sw_random_for(flow->settings.seed, (uint64_t)index);
    sw_vec noise = sw_unit_or(sw_bell_vector(&random), (sw_vec){1, 0, 0});
    sw_vec away = sw_unit_or(sw_sub(end_of(tip), canopy_of(flow, ancestor, stack)), noise);
    double avoidance = flow->settings.avoidance;
    away = sw_advance(sw_scale(away, avoidance), noise, 1 - avoidance);
    sw_vec any = sw_unit_or(sw_cross(tip->direction, noise), (sw_vec){1, 0, 0});
    sw_vec across = sw_unit_or(sw_cross(tip->direction, away), any);
    return sw_scale(across, sw_uniform(&random) < 0.5 ? 1 : -1);
}

static sw_status split(sw_flow *flow, int32_t index, size_t stack_used) {
    if (flow->settings.max_branches < (int64_t)flow->count + 2) {
        flow->met_cap = true;
        return SW_OK;
    }
    if (!reserve(flow, (size_t)flow->count + 2)) {
        return SW_OUT_OF_MEMORY;
    }
    sw_vec across =
        sw_scale(split_axis(flow, index, flow->stack + stack_used), flow->settings.spread);
    sw_branch *tip = &flow->branches[index];
    tip->child = flow->count;
    for (int side = 0; side < 2; side++) {
        double share = side ? 1 - flow->settings.ratio : flow->settings.ratio;
        sw_vec heading =
            sw_advance(sw_scale(tip->direction, share), across, side ? share - 1 : 1 - share);
        flow->branches[flow->count++] = (sw_branch){
            .area = FIRST_AREA,
            .start = end_of(tip),
            .direction = sw_unit_or(heading, tip->direction),
            .parent = index,
            .depth = tip->depth + 1,
            .birth = flow->tick,
        };
    }
    return SW_OK;
}

static double kept_share(const sw_flow *flow, const sw_branch *fork) {
    double beyond = flow->branches[fork->child].area + flow->branches[fork->child + 1].area;
    double share = beyond / (beyond + fork->area);
    return flow->settings.share == SW_KEEP_BALANCED       ? share
           : flow->settings.share == SW_KEEP_PROPORTIONAL ? 1 - share
                                                          : flow->settings.fixed_share;
}

static sw_status run_tick(sw_flow *flow, int64_t *effort) {
    const sw_flow_settings *settings = &flow->settings;
    flow->stack[0] = (sw_portion){0, settings->feed};
    sw_status status = SW_OK;
    for (size_t top = 1; top > 0 && status == SW_OK; --*effort) {
        sw_portion next = flow->stack[--top];
        sw_branch *branch = &flow->branches[next.branch];
        if (branch->child == 0) {
            double gain = cbrt(next.amount);
            branch->length += gain;
            branch->area += (next.amount - gain * branch->area) / branch->length;
            if (branch->length >
                settings->split_length * exp(-settings->split_decay * branch->depth)) {
                status = split(flow, next.branch, top);
            }
            continue;
        }
        double kept = next.amount * kept_share(flow, branch), rest = next.amount - kept;
        branch->area += kept / branch->length;
        if (rest < SMALLEST_PORTION) {
            flow->dropped += rest;
            continue;
        }
        flow->stack[top++] = (sw_portion){branch->child + 1, rest * (1 - settings->ratio)};
        flow->stack[top++] = (sw_portion){branch->child, rest * settings->ratio};
    }
    return status;
}

sw_status sw_flow_advance(sw_flow *flow, int32_t last, int64_t effort) {
    if (flow->count == 0) {
        if (!reserve(flow, 1)) {
            return SW_OUT_OF_MEMORY;
        }
        flow->branches[flow->count++] =
            (sw_branch){.area = FIRST_AREA, .direction = {0, 0, 1}, .parent = -1};
    }
    sw_status status = SW_OK;
    while (flow->tick < last && effort > 0 && status == SW_OK) {
        flow->tick++;
        status = run_tick(flow, &effort);
    }
    return status;
}

void sw_flow_release(sw_flow *flow) {
    free(flow->branches);
    free(flow->stack);
}
