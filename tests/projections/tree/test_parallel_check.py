from projections.tree import parallel_check
from projections.tree.reading import rebuild_tree
from tests.support.proof import play
from tests.support.site import Site, forge


def test_a_second_process_finds_how_much_of_the_tree_is_sound(config, monkeypatch):
    monkeypatch.setattr(parallel_check, "FEWEST_EVENTS", 1)
    with Site(config, background=False) as site:
        rounds, signer = play(site, 40), site.services.signer
        sections = signer.sign().full_sections
        with parallel_check.checking_in_parallel(config, 1) as sound_part:
            assert sound_part().size == sections >= 2
            assert rebuild_tree(signer, sound_part())

        forge(config, rounds[0], 1, lambda state: state.replace("EUR", "DKK"))
        with parallel_check.checking_in_parallel(config, 1) as sound_part:
            assert sound_part().size == 0
            assert not rebuild_tree(signer, sound_part())
