#pragma once

#include "common/places.hpp"
#include "remote/consignment.hpp"
#include "remote/freight.hpp"

namespace afk {

/// One job's place on a host: a folder of its own, a slot, and what the project's jobs there share.
class Lodging {
 public:
  /// Refuses, and says what is missing, unless this machine can run the job.
  explicit Lodging(Consignment consignment);

  /// The job as a worker here takes it.
  [[nodiscard]] Job& job() { return order_.job; }
  [[nodiscard]] bool is_salvage() const { return order_.is_salvage; }
  [[nodiscard]] Inventory inventory() const;
  /// Takes in the files that have arrived in the job's folder. `tips` are then here whole.
  void stock(const Strings& tips);
  /// Keeps the work under a branch here, and packs it anew with all that `tips` lack: this machine may have objects
  /// which the vault does not, and the worker left those out.
  void repack(Shipment& work, const Strings& tips) const;

  /// False while another job is bringing the repository's first copy.
  [[nodiscard]] bool may_stock();
  /// False while VERIFY_LOCK has another of the project's gates run on this machine.
  [[nodiscard]] bool may_run();

 private:
  void provide_for_job();
  void make_depot() const;
  void choose_slot();
  void clear_out() const;
  void note_whole(const std::string& commit) const;

  Consignment order_;
  Variables caller_;
  Places places_;
  Path project_;
  /// Its slots and its seed files.
  Path session_;
  Path depot_folder_;
  Depot depot_;
  Fd slot_claim_;
  Fd first_copy_;
  Fd gate_lock_;
};

std::string host_name();

}  // namespace afk
