// options: -arch=sm_80
#include <nv/target>
#include "case.cuh"

CASE(chosen_by_target) {
  NV_IF_TARGET(NV_IS_DEVICE, (OUT(1), OUT(2);))
  NV_IF_TARGET(NV_IS_HOST, (OUT(3);))
  NV_IF_TARGET(NV_PROVIDES_SM_90, (OUT(4);), (OUT(5);))
  NV_IF_ELSE_TARGET(NV_PROVIDES_SM_75, (OUT(6);), (OUT(7);))
  NV_DISPATCH_TARGET(NV_IS_EXACTLY_SM_75, (OUT(8);), NV_PROVIDES_SM_80, (OUT(9);), NV_ANY_TARGET, (OUT(10);))
  NV_DISPATCH_TARGET(NV_HAS_FEATURE_SM_90a, (OUT(11);))
}
