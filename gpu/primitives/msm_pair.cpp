#include "gpu/primitives/msm_pair.hpp"

#include "base/assert.hpp"
#include "gpu/msm/msm.hpp"

namespace proofmill::gpu {
namespace {

template <class Group>
class ResidentPair {
 public:
  ResidentPair(unsigned card, const std::array<std::span<const Affine<Group>>, 2>& points, MsmShape shape,
               MsmPlan plan)
      : card_(card),
        shape_(std::move(shape)),
        plan_(std::move(plan)),
        points_{upload(points[0], stream_), upload(points[1], stream_)},
        scalars_(shape_.terms * sizeof(U256)),
        scratch_(scratch_bytes(shape_, plan_, size_)) {}

  [[nodiscard]] std::array<Xyzz<Group>, 2> sum(std::span<const U256> scalars) const {
    PM_ASSERT(scalars.size() == shape_.terms);
    select_card(card_);
    const std::array<MsmTarget, 2> targets{
        {{&kernels_for<Group>(), points_[0].data(), totals_.get()},
         {&kernels_for<Group>(), points_[1].data(), totals_.get() + msm_totals_bytes}}};
    start_copy_to_card(scalars_.data(), std::as_bytes(scalars), stream_);
    enqueue_msm(shape_, plan_, size_, {scalars_.as<U256>(), nullptr, nullptr, nullptr, shape_.terms}, targets,
                {scratch_.data(), scratch_.size()}, {stream_, {&side_, 1}, last_sum_});
    ended_.record(stream_);
    ended_.wait();
    return {finish_msm<Group>(plan_, targets[0].totals), finish_msm<Group>(plan_, targets[1].totals)};
  }

 private:
  unsigned card_;
  CardSize size_ = current_card_size();
  MsmShape shape_;
  MsmPlan plan_;
  Stream stream_;
  SideStream side_;
  Event last_sum_, ended_;
  std::array<DeviceMemory, 2> points_;
  DeviceMemory scalars_, scratch_;
  std::shared_ptr<std::byte> totals_ = allocate_pinned(2 * msm_totals_bytes);
};

}  // namespace

template <class Group>
MsmPair<Group> load_msm_pair(unsigned card, const std::array<std::span<const Affine<Group>>, 2>& points) {
  select_card(card);
  const CardSize size = current_card_size();
  const GroupTraits traits = kernels_for<Group>().traits();
  const MsmShape shape{Group::Scalar::Mod::bits,
                       static_cast<std::uint32_t>(points[0].size()),
                       0,
                       {traits, traits},
                       std::nullopt};
  const std::size_t data_bytes = 2 * points[0].size_bytes() + shape.terms * sizeof(U256);
  const MsmPlan plan = plan_msm(shape, size, 2 * data_bytes, {});
  if (data_bytes + scratch_bytes(shape, plan, size) > free_card_bytes() / 8) return {};
  return [pair = std::make_shared<const ResidentPair<Group>>(card, points, shape, plan)](
             std::span<const U256> scalars) { return pair->sum(scalars); };
}

PM_FOR_EACH_CURVE(PM_INSTANTIATE_MSM_PAIR)

}  // namespace proofmill::gpu
