! Every procedure of the module. `pair` runs as four units of job.json, and `live` on this machine.
#ifdef USE_mpi_f08
#define COMM type(MPI_Comm)
#else
#define COMM integer
#endif
#define CHECK(condition) call check(condition, __LINE__)
#define OK(result) call check((result) == DART_OK, __LINE__)
#define FAILS(result, code, words) call check_failure(result, code, words, __LINE__)

program calls
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
#ifdef USE_mpi_f08
  use mpi_f08
#else
  use mpi
#endif
  use dart_locality
  implicit none
  integer, parameter :: world = DART_TEAM_ALL, inval = DART_ERR_INVAL
  character(8) :: mode
  integer :: me, ierror

  call get_command_argument(1, mode)
  call check_before_init()
  if (mode == 'pair') then
    call MPI_Init(ierror)
    OK(dart_init_comm(MPI_COMM_WORLD))
    call check_ids()
    call check_units()
    call check_devices()
    call check_tree()
    call check_weights()
    call check_teams()
    call check_meshes()
    call check_groups()
    call check_edits()
    call check_jobs()
    call check_diagnosis()
    FAILS(dart_bind_units(DART_BIND_COMPACT), inval, 'DART_JOB_FILE')
    OK(dart_exit())
    OK(dart_init())
    OK(dart_exit())
    call MPI_Finalize(ierror)
  else
    call check_live()
  end if
  CHECK(.not. dart_initialized())
  if (me == 0) print '(a)', dart_version()

contains

  subroutine check(condition, line)
    logical, intent(in) :: condition
    integer, intent(in) :: line
    if (condition) return
    write (error_unit, '(a, i0, 2a)') 'calls.F90:', line, ' failed; last error: ', dart_last_error()
    call dart_abort(1)
  end subroutine

  subroutine check_failure(status, code, words, line)
    integer, intent(in) :: status, code, line
    character(*), intent(in) :: words
    call check(status == code, line)
    call check(index(dart_last_error(), words) > 0, line)
  end subroutine

  elemental logical function near(actual, expected)
    real(real64), intent(in) :: actual
    real, intent(in) :: expected
    near = abs(actual - expected) < 1e-6
  end function

  subroutine check_before_init()
    real(real64), allocatable :: weights(:)
    integer :: team
    CHECK(.not. dart_initialized())
    CHECK(len(dart_last_error()) == 0)
    FAILS(dart_myid(me), DART_ERR_NOTINIT, 'dart_init')
    FAILS(dart_team_weights(world, weights), DART_ERR_NOTINIT, 'dart_init')
    FAILS(dart_team_from_comm(MPI_COMM_WORLD, team), DART_ERR_NOTINIT, 'MPI is not running')
  end subroutine

  subroutine check_ids()
    integer :: rank, number
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    CHECK(dart_initialized())
    OK(dart_myid(me))
    OK(dart_size(number))
    CHECK(me == rank .and. number == 4)
    OK(dart_barrier(world))
    ! As 16 bits, this would be DART_TEAM_ALL.
    FAILS(dart_team_size(65536, number), inval, 'team')
  end subroutine

  subroutine check_units()
    type(dart_unit_locality_t), pointer :: unit
    real(real64) :: dmhz
    logical :: answer
    integer :: scope, rank, count, threads, cores, hops
    OK(dart_units_share_memory(world, 0, 2, answer))
    CHECK(answer)
    OK(dart_units_share_memory(world, 0, 1, answer))
    CHECK(.not. answer)
    OK(dart_units_closest_scope(world, 1, 3, scope))
    CHECK(scope == DART_LOCALITY_SCOPE_NUMA)
    OK(dart_unit_local_rank(world, 2, DART_LOCALITY_SCOPE_NODE, rank, count))
    CHECK(rank == 1 .and. count == 2)
    OK(dart_unit_local_rank(world, 2, DART_LOCALITY_SCOPE_NUMA, count=count))
    CHECK(count == 1)
    OK(dart_unit_thread_limit(world, 0, threads, cores))
    CHECK(threads == 4 .and. cores == 2)
    FAILS(dart_unit_thread_limit(world, 4, threads), inval, '4')
    OK(dart_unit_dmhz(world, 1, dmhz))
    CHECK(near(dmhz, 4000.))
    OK(dart_unit_hops(0, 1, hops))
    CHECK(hops == 2)
    OK(dart_unit_hops(0, 2, hops))
    CHECK(hops == 0)

    OK(dart_unit_locality(world, 2, unit))
    CHECK(unit%unit == 2 .and. unit%hwinfo%numa_id == 1 .and. unit%hwinfo%max_cpu_mhz == 3000)
    CHECK(dart_string(unit%hwinfo%host) == 'big' .and. dart_string(unit%domain_tag) == '.0.0.1.0')
    FAILS(dart_unit_locality(world, -1, unit), inval, '-1')
    CHECK(.not. associated(unit))
  end subroutine

  subroutine check_devices()
    type(dart_device_t), allocatable :: devices(:)
    OK(dart_unit_devices(world, 2, DART_DEVICE_ANY, devices))
    CHECK(size(devices) == 2 .and. devices(0)%vendor == DART_VENDOR_AMD .and. devices(0)%index == 1)
    CHECK(devices(1)%kind == DART_DEVICE_FABRIC .and. dart_string(devices(1)%name) == 'mlx5_0')
    OK(dart_unit_devices(world, 1, DART_DEVICE_GPU, devices))
    CHECK(size(devices) == 0)
  end subroutine

  subroutine check_tree()
    type(dart_domain_locality_t), pointer :: root, big, small, leaf
    character(20) :: padded_tag
    real(real64), allocatable :: weights(:)
    real(real64) :: factor
    logical :: answer
    integer :: threads
    OK(dart_domain_team_locality(world, '.', root))
    CHECK(root%num_domains == 2 .and. root%num_cores == 8 .and. near(root%dmhz, 32000.))
    CHECK(.not. associated(dart_domain_parent(root)))
    CHECK(.not. associated(dart_domain_child(root, 2)))
    big => dart_domain_child(root, 0)
    small => dart_domain_child(root, 1)
    CHECK(associated(dart_domain_parent(small), root))
    CHECK(dart_string(small%host) == 'small' .and. small%memory_bytes == 2_int64**30)
    CHECK(all(dart_domain_units(small) == [1, 3]))
    OK(dart_domain_shares_memory(big, answer))
    CHECK(answer)
    OK(dart_domain_balance_factor(big, small, factor))
    CHECK(near(factor, 3.))
    OK(dart_domain_weights(root, weights))
    CHECK(lbound(weights, 1) == 0 .and. all(near(weights, [1.5, 0.5])))

    padded_tag = '.0.0.1.0'
    OK(dart_domain_team_locality(world, padded_tag, leaf))
    OK(dart_domain_thread_limit(leaf, threads))
    CHECK(threads == 4 .and. leaf%scope == DART_LOCALITY_SCOPE_UNIT)
    FAILS(dart_domain_team_locality(world, '.7', leaf), DART_ERR_NOTFOUND, '.7')
    CHECK(.not. associated(leaf))
  end subroutine

  subroutine check_weights()
    real(real64), allocatable :: weights(:)
    real(real64) :: weight
    integer, allocatable :: counts(:), offsets(:)
    integer(int64), allocatable :: wide_counts(:), wide_offsets(:)
    OK(dart_unit_weight(world, 1, weight))
    OK(dart_team_weights_by(world, DART_WEIGH_BY_THREADS, weights))
    CHECK(all(near(weights * 2.5, [3., 2., 3., 2.])))
    FAILS(dart_team_weights_by(world, 3, weights), inval, 'DART_WEIGH_BY_')
    OK(dart_team_weights(world, weights))
    CHECK(near(weight, 0.5) .and. all(near(weights, [1.5, 0.5, 1.5, 0.5])))
    OK(dart_partition(800, weights, counts, offsets))
    CHECK(all(counts == [300, 100, 300, 100]) .and. offsets(0) == 0 .and. offsets(3) == 700)
    OK(dart_partition(1200, weights(0:3:3), counts, offsets, block_size=400))
    CHECK(all(counts == [800, 400]))
    OK(dart_partition(2_int64**43, weights, wide_counts, wide_offsets))
    CHECK(wide_counts(1) == 2_int64**40 .and. wide_offsets(2) == 2_int64**42)
    FAILS(dart_partition(8, -weights, counts, offsets), inval, 'weight')

    ! One unit's short array fails the call on all.
    ierror = dart_team_adjust_weights(world, 1d0, 0d0, weights(:merge(2, 3, me == 1)))
    CHECK(ierror == inval)
    ! Times in proportion to the shares show that the units are equally fast.
    weight = weights(me)
    OK(dart_team_adjust_weights(world, weight, 0d0, weights))
    CHECK(all(near(weights, 1.)))
  end subroutine

  subroutine check_teams()
    COMM :: comm
    integer :: node, leaders, copy, half, part, unit, number
    OK(dart_team_split_scope(world, DART_LOCALITY_SCOPE_NODE, node, leaders))
    CHECK((leaders /= DART_TEAM_NULL) .eqv. me < 2)
    OK(dart_team_myid(node, unit))
    OK(dart_team_size(node, number))
    CHECK(unit == me / 2 .and. number == 2)
    OK(dart_team_unit_l2g(node, 1, unit))
    CHECK(unit == mod(me, 2) + 2)
    OK(dart_team_unit_g2l(node, mod(me + 1, 4), unit))
    CHECK(unit == DART_UNDEFINED_UNIT_ID)

    OK(dart_team_clone(node, copy))
    OK(dart_team_comm(copy, comm))
    call MPI_Allreduce(me, number, 1, MPI_INTEGER, MPI_SUM, comm, ierror)
    CHECK(number == 2 * mod(me, 2) + 2)
    OK(dart_team_destroy(copy))
    CHECK(copy == DART_TEAM_NULL)
    FAILS(dart_team_comm(copy, comm), inval, 'team')
    CHECK(comm == MPI_COMM_NULL)

    call MPI_Comm_split(MPI_COMM_WORLD, merge(0, MPI_UNDEFINED, me > 0), 0, comm, ierror)
    OK(dart_team_from_comm(comm, copy))
    if (me == 0) then
      CHECK(copy == DART_TEAM_NULL)
    else
      OK(dart_team_myid(copy, unit))
      CHECK(unit == me - 1)
      call MPI_Comm_free(comm, ierror)
    end if

    OK(dart_team_split_balanced(node, 2, half, part))
    CHECK(part == me / 2 .and. half /= DART_TEAM_NULL)
  end subroutine

  subroutine check_meshes()
    type(dart_mesh_report_t) :: report
    COMM :: cart
    integer :: dims(2), coords(2), weights(2), hosts(4), rank
    logical :: periods(2)
    ! Units alternate between the hosts, so each half of a chain must be brought onto one.
    OK(dart_cart_create(MPI_COMM_WORLD, 2, [1, 4], [.true., .false.], .true., cart))
    call MPI_Cart_get(cart, 2, dims, periods, coords, ierror)
    CHECK(all(dims == [1, 4]) .and. periods(1) .and. .not. periods(2))
    call MPI_Allgather(mod(me, 2), 1, MPI_INTEGER, hosts, 1, MPI_INTEGER, cart, ierror)
    CHECK(hosts(1) == hosts(2) .and. hosts(3) == hosts(4))
    call MPI_Comm_free(cart, ierror)

    ! So must each pair of a graph.
    OK(dart_dist_graph_create_adjacent(MPI_COMM_WORLD, [ieor(me, 1)], [ieor(me, 1)], .true., cart))
    call MPI_Allgather(mod(me, 2), 1, MPI_INTEGER, hosts, 1, MPI_INTEGER, cart, ierror)
    CHECK(hosts(1) == hosts(2) .and. hosts(3) == hosts(4))
    call MPI_Comm_free(cart, ierror)
    ierror = dart_dist_graph_create_adjacent(MPI_COMM_WORLD, [me], [me], .true., cart, [-2], [-2])
    FAILS(ierror, inval, '-2')

    OK(dart_cart_create(MPI_COMM_WORLD, 1, [3], [.false.], .false., cart))
    CHECK((cart == MPI_COMM_NULL) .eqv. me == 3)
    if (me < 3) then
      call MPI_Comm_rank(cart, rank, ierror)
      CHECK(rank == me)
      call MPI_Comm_free(cart, ierror)
    end if
    FAILS(dart_cart_create(MPI_COMM_WORLD, 1, [5], [.false.], .true., cart), inval, '5')
    CHECK(cart == MPI_COMM_NULL)

    periods = .false.
    ierror = dart_cart_create_mesh(MPI_COMM_WORLD, 2, [2, 2], periods, cart, weights=[1, 10], &
                                   effort=DART_MESH_EFFORT_MAX, report=report)
    CHECK(ierror == DART_OK .and. report%cost%cut == 2 .and. report%rank_order%cut == 20)
    call MPI_Comm_free(cart, ierror)

    dims = [0, 1]
    OK(dart_dims_create(MPI_COMM_WORLD, 2, dims))
    CHECK(all(dims == [4, 1]))
    dims = [2, 0]
    OK(dart_dims_create(MPI_COMM_WORLD, 2, dims, [8, 4096], periods, weights))
    CHECK(all(dims == 2) .and. weights(1) > 100 * weights(2))
    dims = [3, 0]
    FAILS(dart_dims_create(MPI_COMM_WORLD, 2, dims), inval, '4')
    CHECK(all(dims == [3, 0]))
  end subroutine

  logical function holds(group, expected)
    type(dart_group_t), intent(in) :: group
    integer, intent(in) :: expected(:)
    integer, allocatable :: units(:)
    OK(dart_group_getmembers(group, units))
    holds = size(units) == size(expected)
    if (holds) holds = all(units == expected)
  end function

  subroutine check_groups()
    type(dart_domain_locality_t), pointer :: root
    type(dart_group_t) :: everyone, some, copy, both, never_made
    type(dart_group_t), allocatable :: parts(:)
    logical :: answer
    integer :: number, team
    OK(dart_team_get_group(world, everyone))
    OK(dart_group_create(some))
    CHECK(holds(some, [integer ::]))
    OK(dart_group_addmember(some, 3))
    OK(dart_group_addmember(some, 0))
    OK(dart_group_clone(some, copy))
    OK(dart_group_delmember(copy, 0))
    OK(dart_group_ismember(copy, 0, answer))
    OK(dart_group_size(copy, number))
    CHECK(.not. answer .and. number == 1)
    FAILS(dart_group_addmember(some, 4), inval, '4')
    FAILS(dart_group_size(never_made, number), inval, 'NULL')

    OK(dart_group_split(everyone, 3, parts, number))
    CHECK(size(parts) == 3 .and. number == 2)
    OK(dart_group_union(parts(0), copy, both))
    CHECK(holds(both, [0, 1, 3]))
    OK(dart_group_intersect(parts(1), some, both))
    CHECK(holds(both, [3]))
    FAILS(dart_group_split(everyone, -1, parts), inval, '-1')

    OK(dart_domain_team_locality(world, '.', root))
    OK(dart_group_balanced_split(everyone, root, 3, parts))
    CHECK(size(parts) == 3)
    CHECK(holds(parts(2), [1, 3]))
    OK(dart_group_locality_split(everyone, root, DART_LOCALITY_SCOPE_NODE, 5, parts))
    CHECK(size(parts) == 2)
    OK(dart_team_create(world, parts(mod(me, 2)), team))
    OK(dart_team_unit_l2g(team, 1, number))
    CHECK(number == mod(me, 2) + 2)
    OK(dart_group_destroy(everyone))
    OK(dart_group_destroy(everyone))
  end subroutine

  subroutine check_edits()
    type(dart_domain_locality_t), pointer :: root, copy, found, empty, other
    type(dart_domain_locality_t), allocatable, target :: parts(:)
    character(DART_LOCALITY_DOMAIN_TAG_MAX_SIZE), allocatable :: tags(:)
    character(:), allocatable :: tag
    OK(dart_domain_team_locality(world, '.', root))
    OK(dart_domain_clone(root, copy))
    OK(dart_domain_scope_tags(copy, DART_LOCALITY_SCOPE_NUMA, tags))
    CHECK(size(tags) == 3 .and. tags(0) == '.0.0.0' .and. tags(2) == '.1.0.0')
    OK(dart_domain_group(copy, tags(1:), tag))
    OK(dart_domain_find(copy, tag, found))
    CHECK(found%scope == DART_LOCALITY_SCOPE_GROUP .and. all(dart_domain_units(found) == [1, 2, 3]))
    OK(dart_domain_exclude(copy, [tag]))
    CHECK(all(dart_domain_units(copy) == [0]))
    FAILS(dart_domain_find(copy, tag, found), DART_ERR_NOTFOUND, tag)

    OK(dart_domain_assign(copy, root))
    OK(dart_domain_select(copy, ['.1    ', '.0.0.1']))
    CHECK(all(dart_domain_units(copy) == [1, 2, 3]))
    OK(dart_domain_create(empty))
    OK(dart_domain_add_subdomain(copy, empty, -1))
    OK(dart_domain_find(copy, '.1', other))
    found => dart_domain_child(copy, 2)
    OK(dart_domain_move_subdomain(other, found, 0))
    found => dart_domain_child(copy, 1)
    CHECK(copy%num_domains == 2 .and. all(dart_domain_units(found) == [1, 3]))
    OK(dart_domain_destroy(copy))

    OK(dart_domain_split_scope(root, DART_LOCALITY_SCOPE_NODE, 2, parts))
    CHECK(all(dart_domain_units(parts(1)) == [1, 3]))
    OK(dart_domain_destroy(parts(0)))
    OK(dart_domain_destroy(parts(1)))
    FAILS(dart_domain_destroy(root), inval, 'team')
    OK(dart_domain_exclude(root, ['.0']))
    OK(dart_team_locality_finalize(world))
    OK(dart_domain_team_locality(world, '.0', root))
  end subroutine

  subroutine check_jobs()
    type(dart_job_t) :: job, loaded
    type(dart_domain_locality_t), pointer :: root
    type(dart_memory_t), allocatable :: memories(:)
    type(dart_hwinfo_t) :: hwinfo
    real(real64), allocatable :: weights(:)
    character(40) :: path
    integer :: number
    write (path, '(a, i0, a)') 'job of unit ', me, '.json'
    OK(dart_job_current(job))
    OK(dart_job_save(job, path))
    call dart_job_destroy(job)
    FAILS(dart_job_size(job, number), inval, 'NULL')
    FAILS(dart_job_load('missing.json', job), DART_ERR_NOTFOUND, 'missing.json')
    OK(dart_job_load(path, loaded))
    OK(dart_job_size(loaded, number))
    OK(dart_job_weights(loaded, DART_WEIGH_BY_DMHZ, weights))
    OK(dart_job_hwinfo(loaded, 3, hwinfo))
    CHECK(number == 4 .and. near(weights(1), 0.5) .and. dart_string(hwinfo%host) == 'small')
    OK(dart_job_tree(loaded, DART_TREE_CORE_LEAVES, root))
    call dart_job_destroy(loaded)
    OK(dart_domain_memories(root, memories))
    CHECK(size(memories) == 3 .and. memories(2)%bytes == 2_int64**30 .and. memories(2)%node_id == 1)
    OK(dart_domain_destroy(root))
  end subroutine

  subroutine check_diagnosis()
    type(dart_job_t) :: job, bound
    type(dart_diagnosis_t) :: diagnosis
    type(dart_finding_t) :: finding
    character(:), allocatable :: text
    integer, allocatable :: cpus(:)
    integer :: number, faults
    OK(dart_job_describe(2, ['all', '0-7'], job, 'pack:2 numa:1 core:4 pu:1', mhz=1000))
    OK(dart_job_check(job, diagnosis))
    OK(dart_diagnosis_finding(diagnosis, 0, finding))
    OK(dart_diagnosis_severity(diagnosis, 0, number))
    CHECK(number == DART_SEVERITY_FAULT .and. finding%severity == number)
    OK(dart_diagnosis_fix(diagnosis, 0, 'srun', text))
    CHECK(index(text, '--cpu') > 0)
    OK(dart_diagnosis_report(diagnosis, text))
    CHECK(index(text, 'unbound') > 0)
    OK(dart_diagnosis_json(diagnosis, text))
    CHECK(index(text, '"unbound"') > 0)
    FAILS(dart_diagnosis_ignore(diagnosis, 'unbond'), inval, 'unbond')
    OK(dart_diagnosis_count(diagnosis, faults))
    OK(dart_diagnosis_ignore(diagnosis, finding%id))
    OK(dart_diagnosis_count(diagnosis, number))
    CHECK(number == faults - 1)
    call dart_diagnosis_destroy(diagnosis)
    CHECK(finding%id == 'unbound' .and. finding%units == '0-3' .and. finding%unit_ids(3) == 3)
    CHECK(len(finding%hosts) > 0 .and. len(finding%harm) > 0 .and. len(finding%advice) > 0)

    OK(dart_job_bind(job, DART_BIND_COMPACT, bound))
    OK(dart_job_unit_cpus(bound, 1, cpus))
    OK(dart_job_unit_thread_limit(bound, 1, number))
    CHECK(all(cpus == [4, 5, 6, 7]) .and. number == 4)
    OK(dart_job_check(bound, diagnosis, threads=4))
    OK(dart_diagnosis_count_faults(diagnosis, faults))
    CHECK(faults == 0)
    call dart_diagnosis_destroy(diagnosis)
    call dart_job_destroy(bound)
    call dart_job_destroy(job)
  end subroutine

  subroutine check_memory()
    integer(c_size_t), parameter :: bytes = 8 * 1000
    type(dart_domain_locality_t), pointer :: root
    type(dart_replica_t) :: replica
    type(c_ptr) :: memory, address
    real(real64), pointer :: table(:), nearest(:)
    integer :: number
    OK(dart_domain_team_locality(world, '.', root))
    OK(dart_memory_alloc(DART_ALLOC_INTERLEAVED, bytes, memory, root, number))
    CHECK(number >= DART_PLACED_AS_ASKED .and. number <= DART_PLACED_ANYWHERE)
    OK(dart_memory_free(memory, bytes))
    OK(dart_memory_alloc(DART_ALLOC_LOCAL, bytes, memory))
    call c_f_pointer(memory, table, [1000])
    CHECK(all(near(table, 0.)))
    table = 7
    ! A container may forbid the question.
    ierror = dart_memory_locate(memory, number)
    CHECK((ierror == DART_OK) .eqv. number >= 0)
    OK(dart_replica_create(memory, bytes, replica))
    OK(dart_memory_free(memory, bytes))
    OK(dart_replica_count(replica, number))
    OK(dart_replica_nearest(replica, address))
    call c_f_pointer(address, nearest, [1000])
    CHECK(number >= 1 .and. all(near(nearest, 7.)))
    call dart_replica_destroy(replica)
    FAILS(dart_replica_count(replica, number), inval, 'NULL')
  end subroutine

  ! The kernel's list of the CPUs that this thread may use.
  function allowed_cpus() result(line)
    character(4096) :: line
    integer :: file
    open (newunit=file, file='/proc/thread-self/status', action='read')
    do
      read (file, '(a)') line
      if (line(:18) == 'Cpus_allowed_list:') exit
    end do
    close (file)
    line = line(20:)
  end function

  ! Here it is the library that starts and ends MPI.
  subroutine check_live()
    real(real64), allocatable :: weights(:)
    character(4096) :: before, expected
    integer :: level, state, cpu, total
    OK(dart_init_thread(level))
    CHECK(level == DART_THREAD_MULTIPLE)
    OK(dart_myid(me))
    total = me + 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    CHECK(total == 3)

    before = allowed_cpus()
    OK(dart_bind_thread(0, 1, DART_THREADS_CLOSE, cpu))
    write (expected, '(i0)') cpu
    CHECK(allowed_cpus() == expected)
    OK(dart_restore_thread())
    CHECK(allowed_cpus() == before)
    FAILS(dart_bind_thread(2, 2, DART_THREADS_SPREAD), inval, '2')

    OK(dart_binding_state(state))
    CHECK(state == DART_BINDING_NONE)
    OK(dart_bind_units(DART_BIND_SPREAD))
    OK(dart_binding_state(state))
    CHECK(state == DART_BINDING_DONE)

    call check_memory()
    OK(dart_measure_weights(world, DART_KERNEL_COMPUTE, weights, num_threads=1, seconds=0.02d0))
    CHECK(size(weights) == 2 .and. all(weights > 0) .and. near(sum(weights), 2.))
    OK(dart_exit())
  end subroutine
end program
